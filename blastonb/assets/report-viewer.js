
// The large view of one image, with the other planes and times of its embryo.
const viewer = $("#viewer"), collapsed = new Set(data.collapsed), unit = columns.has("diameter_um") ? "um" : "px";
const distinct = (some, name) => [...new Set(some.map(row => cell(row, name)))].filter(value => value !== null).sort((a, b) => a - b);

function relatives(row) {
  if (cell(row, "embryo") === null || !cell(row, "current")) return [];
  return rows.filter(other => data.identity.every(name => cell(other, name) === cell(row, name)) && cell(other, "current") && cell(other, "labels"));
}

// A step in time stays on the best plane, or else on the plane that the reader has chosen.
function atTime(row, family, time) {
  const then = family.filter(other => cell(other, "time") === time);
  const samePlane = then.find(other => cell(other, "plane") === cell(row, "plane"));
  return (best.has(row) ? undefined : samePlane) ?? then.find(other => best.has(other)) ?? samePlane ?? then[0];
}

// For each direction in which one can step: its label, and the rows before and after.
function axesOf(row, family) {
  const images = listed.filter(other => cell(other, "labels")), now = family.filter(other => cell(other, "time") === cell(row, "time"));
  const around = (values, value, find) => [-1, 1].map(by => values[values.indexOf(value) + by]).map(next => next === undefined ? next : find(next));
  const axes = {}, times = distinct(family, "time"), planes = distinct(now, "plane"), place = images.indexOf(row);
  axes.image = { label: place < 0 ? "Not in the filtered table" : `Image ${place + 1} of ${images.length}`, keys: times.length > 1 ? ["⇧←", "⇧→"] : ["←", "→"], rows: around(images, row, next => next) };
  if (times.length > 1) axes.time = {
    label: `Time ${cell(row, "time")}` + (cell(row, "hours") === null ? "" : ` (${shown(cell(row, "hours"))} h)`), keys: ["←", "→"],
    rows: around(times, cell(row, "time"), time => atTime(row, family, time)) };
  if (planes.length > 1) axes.plane = {
    label: `Plane ${cell(row, "plane")}` + (best.has(row) ? ", the best" : ""), keys: ["↓", "↑"],
    rows: around(planes, cell(row, "plane"), plane => now.find(other => cell(other, "plane") === plane)) };
  return axes;
}

function curve(row, family, name) {
  const points = family.filter(other => best.has(other) && cell(other, "time") !== null && cell(other, name) !== null && cell(other, "stage") !== "no embryo")
    .sort((a, b) => cell(a, "time") - cell(b, "time"));
  if (points.length < 2) return "";
  const times = distinct(family, "time"), [from, to] = extent(times), [low, high] = extent(points.map(other => cell(other, name)));
  const x = time => 48 + 268 * (time - from) / (to - from), y = other => 84 - 76 * (cell(other, name) - low) / (high - low || 1);
  const at = other => x(cell(other, "time")), wide = Math.max(2, 268 / (times.length - 1));
  const jump = event => {
    const distance = time => Math.abs(x(time) - (event.clientX - event.currentTarget.getBoundingClientRect().left));
    change({ open: atTime(row, family, times.reduce((a, b) => distance(a) <= distance(b) ? a : b)) });
  };
  return make("figure", {}, make("figcaption", {}, name + " over time" + (points.some(other => collapsed.has(other)) ? "; collapses are grey" : "")),
    make("svg", { width: 325, height: 104, role: "img", "aria-label": "Curve of " + name, onclick: jump },
      ...points.filter(other => collapsed.has(other)).map(other => make("rect", { class: "collapse", x: at(other) - wide / 2, width: wide, y: 2, height: 88 })),
      make("polyline", { points: points.filter(other => cell(other, "status") === "ok" || collapsed.has(other)).map(other => `${at(other)},${y(other)}`).join(" ") }),
      ...points.map(other => make("circle", { class: cell(other, "status"), cx: at(other), cy: y(other), r: 2 })),
      make("line", { x1: at(row), x2: at(row), y1: 2, y2: 90 }),
      make("text", { y: 12 }, shown(high)), make("text", { y: 88 }, shown(low)),
      make("text", { x: 48, y: 102 }, String(from)), make("text", { x: 316, y: 102, "text-anchor": "end" }, String(to))));
}

function drawViewer() {
  const row = state.open;
  if (row === null || !cell(row, "labels")) return viewer.close();
  // A result that has no copy of its photograph still has its overlay.
  const missing = event => event.target.parentNode?.replaceChildren(make("img", { src: link(row, "overlay.png"), alt: "" }),
    make("p", { class: "how" }, "The plain photograph cannot be loaded. Open this page from its results folder, or segment the image again."));
  const files = { photo: ["photo.jpg"], outlines: ["photo.jpg", "outlines.png"], filled: ["overlay.png"] }[state.show];
  $("#stage").replaceChildren(...files.map(file => make("img", { src: link(row, file), alt: file, decoding: "sync", onerror: missing })));
  $("#name").textContent = cell(row, "image") + (cell(row, "page") ? `, page ${cell(row, "page")}` : "");
  $("#verdict").replaceChildren(make("b", { class: cell(row, "status") }, cell(row, "status")), " ", cell(row, "reason") ?? "");
  const family = relatives(row), axes = axesOf(row, family);
  const button = (name, axis, side) => make("button", {
    disabled: axis.rows[side] === undefined, "aria-label": `${side ? "Next" : "Previous"} ${name}`,
    onclick: () => change({ open: axis.rows[side] }) }, axis.keys[side]);
  $("#steps").replaceChildren(...Object.entries(axes).flatMap(([name, axis]) => [button(name, axis, 0), make("span", {}, axis.label), button(name, axis, 1)]));
  $("#curve").replaceChildren(...(axes.time ? ["diameter_", "zp_thickness_"].map(name => curve(row, family, name + unit)) : []));
  const facts = [...data.identity, "stage", "focus", "confidence", "expansion", "expansion_probability", "te_grade", ...data.plotted].filter(name => cell(row, name) !== null);
  $("#facts").replaceChildren(...facts.flatMap(name => [make("span", {}, name), make("span", { class: "number" }, shown(cell(row, name)))]));
  if (!viewer.open) viewer.showModal();
  if (!viewer.contains(document.activeElement)) viewer.focus();
}

function closeViewer(event) {
  event.preventDefault();
  if (history.state?.open === state.open) history.back();
  else change({ open: null });
}
$("#close").onclick = viewer.oncancel = closeViewer;

onkeydown = event => {
  const side = { ArrowLeft: 0, ArrowRight: 1, ArrowDown: 0, ArrowUp: 1 }[event.key];
  if (!viewer.open || side === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  const axes = axesOf(state.open, relatives(state.open));
  const axis = ["ArrowUp", "ArrowDown"].includes(event.key) ? axes.plane : event.shiftKey ? axes.image : axes.time ?? axes.image;
  if (axis?.rows[side] !== undefined) change({ open: axis.rows[side] });
};
start();
