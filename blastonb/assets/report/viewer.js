// The large view of one image, with what is known about it and its embryo.
const viewer = $("#viewer");
const closeViewer = () => change({ open: null });
let viewedCurves = null;

function drawAxis(selector, axis) {
  const [back, label, forth] = $(selector).children;
  $(selector).hidden = axis === null;
  if (axis === null) return;
  label.textContent = axis.label;
  setAction(back, axis.back);
  setAction(forth, axis.forth);
}

function drawSteps(row) {
  drawAxis("#image", listAxis(row));
  drawAxis("#plane", planeAxis(row));
  drawAxis("#time", timeAxis(row));
  const [back, , forth] = $("#image").children;
  const shift = isInFilm(row) ? "⇧" : "";
  back.textContent = `${shift}←`;
  forth.textContent = `${shift}→`;
  back.ariaLabel = "Previous in the list";
  forth.ariaLabel = "Next in the list";
}

function drawFilm(row) {
  const inFilm = isInFilm(row);
  for (const node of each("#play, #curve, #events")) node.hidden = !inFilm;
  if (!inFilm) return;
  const embryo = embryoOf.get(row);
  if (viewedCurves?.embryo !== embryo) {
    viewedCurves = new Curves(embryo, 380, 105);
    viewedCurves.node.onclick = event => openTime(viewedCurves.placeOf(event));
    $("#curve").replaceChildren(viewedCurves.node);
    $("#events").textContent = embryo.events;
  }
  viewedCurves.pointAt(row);
}

// `before` is the row that was drawn last. The zoom stays as long as the embryo does.
function drawViewer(before) {
  const row = state.open;
  if (row === null || !hasPicture(row)) {
    pause();
    clearPicture();
    viewer.close();
    return;
  }
  const sameEmbryo = row === before || (embryoOf.has(row) && embryoOf.get(row) === embryoOf.get(before));
  if (!sameEmbryo) fitPicture();
  showPicture(row, state.show);
  $("#name").textContent = nameOf(row);
  $("#verdict").replaceChildren(...verdictAndReason(row));
  $("#facts").replaceChildren(...factsOf(row, [...COLUMN_TITLES.keys(), ...data.identity]));
  drawSteps(row);
  drawFilm(row);
  if (!viewer.open) {
    viewer.showModal();
    $("aside").focus(); // so that Page Down scrolls it
  }
}

// What a key does in the large view, if anything.
function actionOf(event) {
  const row = state.open;
  const sideways = (event.shiftKey ? null : timeAxis(row)) ?? listAxis(row);
  const spacePresses = event.target.matches("button, input:not(:checked)");
  return {
    escape: closeViewer,
    arrowleft: () => sideways.back?.(),
    arrowright: () => sideways.forth?.(),
    arrowdown: () => planeAxis(row)?.back?.(),
    arrowup: () => planeAxis(row)?.forth?.(),
    home: () => isInFilm(row) && openTime(0),
    end: () => isInFilm(row) && openTime(embryoOf.get(row).film.length - 1),
    " ": spacePresses ? undefined : playOrPause,
    1: () => change({ show: "photo" }),
    2: () => change({ show: "outlines" }),
    3: () => change({ show: "filled" }),
    "+": () => zoomBy(ZOOM_STEP),
    "=": () => zoomBy(ZOOM_STEP), // the same key as +, without Shift
    "-": () => zoomBy(1 / ZOOM_STEP),
    0: fitPicture,
    w: () => moveBy(0, 0.1),
    a: () => moveBy(0.1, 0),
    s: () => moveBy(0, -0.1),
    d: () => moveBy(-0.1, 0),
  }[event.key.toLowerCase()];
}

onkeydown = event => {
  if (!viewer.open || event.altKey || event.ctrlKey || event.metaKey) return;
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
};
$("#close").onclick = viewer.oncancel = closeViewer;
$("#play").onclick = playOrPause;
