// Small pieces of the page that several views use.
const $ = selector => document.querySelector(selector);
const each = selector => [...document.querySelectorAll(selector)];
const SVG_TAGS = ["svg", "rect", "text", "line", "path"];

// A new element. Text is only ever appended as text, never parsed as markup.
function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const colourKey = (colour, name) => make("span", { class: "key" }, make("i", { style: `background: ${colour}` }), name);

// A button with nothing to do is not `disabled`, which would throw the keyboard's focus out.
function setAction(button, action) {
  button.onclick = action;
  button.setAttribute("aria-disabled", action === null);
}

// A row's small picture, which opens the large view.
function previewOf(row, ...caption) {
  const image = make("img", { loading: "lazy", src: link(row, "preview.jpg"), alt: nameOf(row), onerror: () => $("#how").hidden = false });
  return make("button", { class: "preview", onclick: () => openRow(row) }, image, ...caption);
}

function verdictAndReason(row) {
  const verdict = make("b", { class: verdictOf(row) }, verdictInWords(row));
  const reason = cell(row, "reason");
  return reason ? [verdict, ". ", reason] : [verdict];
}

// The entries of a <dl>: a row's main measurements, and then those of the columns `names` that it has.
function factsOf(row, names) {
  const entries = [];
  for (const quantity of quantitiesOf(row)) {
    if (cell(row, quantity.column) === null) continue;
    const amount = amountOf(row, quantity);
    const value = isDoubtful(row, quantity) ? make("dd", { class: "doubtful" }, `${amount}, in doubt`) : make("dd", {}, amount);
    entries.push(make("dt", {}, quantity.title), value);
  }
  for (const name of names) {
    if (cell(row, name) !== null) entries.push(make("dt", {}, COLUMN_TITLES.get(name) ?? name), make("dd", {}, shown(row, name)));
  }
  return entries;
}

function extent(values) {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}
