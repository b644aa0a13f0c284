"use strict";
const $ = selector => document.querySelector(selector), each = selector => [...document.querySelectorAll(selector)];
const data = JSON.parse($("#data").textContent), PAGE = 50, RANK = { review: 0, error: 1, ok: 2 };
// A row is its number, and its cells stay in their columns.
const columns = new Map(data.columns.map((name, i) => [name, data.values[i]]));
const rows = [...columns.get("image").keys()], cell = (row, name) => columns.get(name)?.[row] ?? null;
const best = new Set(data.best), isBest = row => cell(row, "embryo") === null || best.has(row);
const collator = new Intl.Collator(undefined, { numeric: true });

// All that the reader has chosen. It is kept in the browser's history, so Back and Reload restore it.
const START = { sort: "status", sign: 1, first: 0, status: "", find: "", best: false, overlays: true, all: false, open: null, show: "outlines", rows: rows.length };
const restored = saved => ({ ...START, ...saved, ...saved?.rows === rows.length ? {} : { open: null, first: 0, rows: rows.length } });
let state = restored(history.state), listed = [], drawn = {};

function change(changes, newEntry = false) {
  state = { ...state, ...changes };
  try { history[newEntry ? "pushState" : "replaceState"](state, ""); } catch { /* a sandbox may keep no history */ }
  draw();
}

// Text is only ever appended as text, never parsed as markup.
function make(tag, attributes = {}, ...children) {
  const space = ["svg", "rect", "text", "polyline", "line", "circle"].includes(tag) ? "2000/svg" : "1999/xhtml";
  const node = document.createElementNS("http://www.w3.org/" + space, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (value !== false) node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}
const key = (colour, name) => make("span", { class: "key" }, make("i", { style: "background:" + colour }), name);
const shown = value => typeof value !== "number" ? String(value ?? "") : String(Math.abs(value) < 100 ? +value.toPrecision(3) : Math.round(value));
const link = (row, file) => cell(row, "labels").split("/").slice(0, -1).map(encodeURIComponent).concat(file).join("/");
const extent = values => [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];

function histogram(column) {
  const pooled = row => cell(row, "current") && isBest(row);
  const measured = rows.filter(row => pooled(row) && cell(row, column) !== null);
  if (!measured.length) return "";
  const [low, high] = extent(measured.map(row => cell(row, column)));
  const count = Math.min(20, Math.ceil(Math.sqrt(measured.length)) + 1), width = 220 / count;
  const bins = Array.from({ length: count }, () => ({ ok: 0, review: 0 }));
  for (const row of measured) bins[Math.min(count - 1, Math.floor((cell(row, column) - low) / (high - low || 1) * count))][cell(row, "status")]++;
  const tallest = Math.max(...bins.map(bin => bin.ok + bin.review)), unit = 70 / tallest;
  const bars = bins.flatMap((bin, i) => ["ok", "review"].map(status => make("rect", {
    class: status, x: i * width, width: width - 1, height: bin[status] * unit,
    y: 85 - (bin.ok + (status === "review" ? bin.review : 0)) * unit })));
  return make("figure", {}, make("svg", { width: 220, height: 100, role: "img", "aria-label": "Histogram of " + column }, ...bars,
    make("text", { y: 10 }, "tallest bar: " + tallest), make("text", { y: 98 }, shown(low)),
    make("text", { x: 220, y: 98, "text-anchor": "end" }, shown(high))), make("figcaption", {}, column));
}

function chosenRows() {
  const values = columns.get(state.sort) ?? [], wanted = state.find.toLowerCase();
  const texts = data.columns.filter(name => !data.numbers.includes(name) && !["labels", "model", "corrected", "current"].includes(name));
  const rank = state.sort === "status" ? values.map(status => RANK[status]) : values;
  const fits = row => (!state.status || cell(row, "status") === state.status) && (!state.best || isBest(row))
    && (!wanted || texts.some(name => String(cell(row, name) ?? "").toLowerCase().includes(wanted)));
  return rows.filter(fits).sort((a, b) => {
    const x = rank[a] ?? null, y = rank[b] ?? null;
    if (x === null || y === null) return (x === null) - (y === null);
    return state.sign * (typeof x === "number" ? x - y : collator.compare(x, y)) || collator.compare(cell(a, "image"), cell(b, "image"));
  });
}

function drawTable() {
  const names = state.all ? data.columns : data.main;
  const kind = name => data.numbers.includes(name) ? "number" : ["image", "reason"].includes(name) ? name : "text";
  $("thead").replaceChildren(make("tr", {}, make("th"), ...names.map(name => make("th", {
    class: kind(name), "aria-sort": name !== state.sort ? "none" : state.sign > 0 ? "ascending" : "descending",
    onclick: () => change({ sort: name, sign: name === state.sort ? -state.sign : 1, first: 0 }),
  }, make("button", {}, ...name.split(/(?<=_)/).flatMap(part => [part, make("wbr")]))))));
  const picture = row => make("button", { onclick: () => change({ open: row }, true) },
    make("img", { src: link(row, "preview.jpg"), alt: cell(row, "image"), onerror: () => $("#how").hidden = false }));
  $("tbody").replaceChildren(...listed.slice(state.first, state.first + PAGE).map(row => make("tr", {},
    make("td", {}, cell(row, "labels") ? picture(row) : ""),
    ...names.map(name => make("td", { class: name === "status" ? cell(row, name) : kind(name) }, shown(cell(row, name)))))));
  const turn = (text, first) => make("button", {
    type: "button", disabled: first < 0 || first >= listed.length,
    onclick: () => { change({ first }); $("form").scrollIntoView({ block: "nearest" }); } }, text);
  const range = ` ${Math.min(state.first + 1, listed.length)}–${Math.min(state.first + PAGE, listed.length)} of ${listed.length} `;
  for (const pager of each(".pager")) pager.replaceChildren(turn("Previous", state.first - PAGE), range, turn("Next", state.first + PAGE));
}

function draw() {
  const changed = (...names) => names.some(name => state[name] !== drawn[name]);
  const anew = changed("sort", "sign", "status", "find", "best");
  if (anew) listed = chosenRows();
  if (anew || changed("first", "all")) drawTable();
  drawn = state;
  for (const input of each("form [name]")) {
    if (input.type === "radio") input.checked = input.value === state[input.name];
    else if (input.type === "checkbox") input.checked = state[input.name];
    else if (input.value !== state[input.name]) input.value = state[input.name];
  }
  document.body.classList.toggle("plain", !state.overlays);
  drawViewer();
}

function start() {
  const tally = status => rows.filter(row => cell(row, "status") === status).length;
  $("#how").hidden = true;
  $("#summary").textContent = `${tally("ok")} ok, ${tally("review")} to review, ${tally("error")} failed.`;
  if (data.made.models.length) $("#made").textContent = `Model: ${data.made.models.join(", ")}. Scale: ${data.made.scales.join(", ")}.`;
  $("#files").append("Files: ", ...data.files.flatMap((name, i) => [i ? ", " : "", make("a", { href: encodeURIComponent(name) }, name)]), ".");
  $("#cautions").append(...data.cautions.map(text => make("p", {}, text)));
  $("#only-best").hidden = !data.best || !columns.has("plane");
  $("#plots").append(...data.plotted.map(histogram), make("small", {}, key("#0072b2", "ok"), make("br"), key("#d55e00", "review"),
    make("br"), $("#only-best").hidden ? "" : "Best planes only"));
  for (const legend of each(".legend")) legend.append(...Object.entries(data.palette).map(([name, colour]) => key(colour, name)));
  for (const input of each("form [name]")) input.oninput = () => change({
    [input.name]: input.type === "checkbox" ? input.checked : input.value,
    first: ["status", "find", "best"].includes(input.name) ? 0 : state.first });
  onpopstate = event => { state = { ...restored(event.state), show: state.show }; draw(); };
  draw();
}
