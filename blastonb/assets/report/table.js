// The table of all images: which rows it lists, in which order, and one page of them.
const URGENCY = { look: 0, error: 1, other: 2, earlier: 3, ok: 4 };
const collator = new Intl.Collator(undefined, { numeric: true });
const quantityIn = new Map(Object.values(data.quantities).flat().map(quantity => [quantity.column, quantity]));

function isListed(row, wanted) {
  if (state.status && state.status !== cell(row, "status") && state.status !== verdictOf(row)) return false;
  if (state.best && !isBest(row)) return false;
  return !wanted || textOf(row).includes(wanted);
}

// Empty cells come last, whichever way the table is sorted.
function compareCells(a, b) {
  if (a === null || b === null) return (a === null) - (b === null);
  return state.sign * (typeof a === "number" ? a - b : collator.compare(a, b));
}

let rowsByName;

function listImages() {
  rowsByName ??= rows.toSorted((a, b) => collator.compare(cell(a, "image"), cell(b, "image")));
  const wanted = comparable(state.find);
  const keys = rows.map(row => state.sort === "status" ? URGENCY[verdictOf(row)] : cell(row, state.sort));
  return rowsByName.filter(row => isListed(row, wanted)).sort((a, b) => compareCells(keys[a], keys[b]));
}

function kindOf(name) {
  if (data.numbers.includes(name)) return "number";
  return ["image", "status", "reason"].includes(name) ? name : "text";
}

function sortBy(name) {
  change({ sort: name, sign: name === state.sort ? -state.sign : 1, firstImage: 0 });
  $("th[aria-sort] button").focus(); // the heading has been made anew
}

function heading(name) {
  const breakable = name.split(/(?<=_)/).flatMap(part => [part, make("wbr")]);
  const node = make("th", { class: kindOf(name), onclick: () => sortBy(name) }, make("button", {}, ...breakable));
  if (name === state.sort) node.setAttribute("aria-sort", state.sign > 0 ? "ascending" : "descending");
  return node;
}

function tableCell(row, name) {
  const node = make("td", { class: kindOf(name) }, shown(row, name));
  if (name === "image") node.replaceChildren(nameOf(row));
  if (name === "status") node.classList.add(verdictOf(row));
  if (name === "reason" && cell(row, "status") === "review") node.replaceChildren(...verdictAndReason(row));
  if (quantityIn.has(name) && isDoubtful(row, quantityIn.get(name))) {
    node.classList.add("doubtful");
    node.title = "In doubt";
  }
  return node;
}

function drawImages(page) {
  if (!$("#plots").hasChildNodes()) drawHistograms();
  const names = state.all ? data.columns : data.main;
  const line = row => make("tr", {}, make("td", {}, hasPicture(row) ? previewOf(row) : ""), ...names.map(name => tableCell(row, name)));
  $("thead").replaceChildren(make("tr", {}, make("th"), ...names.map(heading)));
  $("tbody").replaceChildren(...page.map(line));
}
