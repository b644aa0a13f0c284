// The picture of the large view: loading it, zooming it and moving it.
const LAYERS = { photo: ["photo.jpg"], outlines: ["photo.jpg", "outlines.png"], filled: ["overlay.png"] };
const MAX_ZOOM = 16;
const ZOOM_STEP = Math.SQRT2;
const stage = $("#stage");

// An image once it has loaded, or null if it cannot.
function loaded(row, file) {
  return new Promise(resolve => {
    const image = make("img", { src: link(row, file), alt: file, decoding: "sync", onload: () => resolve(image), onerror: () => resolve(null) });
  });
}

let latestRequest = 0;

// The former picture stays until the new one is there, so a film does not flicker.
async function showPicture(row, show) {
  const request = ++latestRequest;
  stage.setAttribute("aria-busy", true);
  let layers = await Promise.all(LAYERS[show].map(file => loaded(row, file)));
  if (layers.includes(null)) { // a result of an early version has only its overlay
    const advice = "The plain photograph cannot be loaded. Open this page from its results folder, or segment the image again.";
    layers = [await loaded(row, "overlay.png") ?? "", make("p", { class: "how" }, advice)];
  }
  if (request !== latestRequest) return;
  $("#picture").replaceChildren(...layers);
  stage.setAttribute("aria-busy", false);
}

function clearPicture() {
  latestRequest++;
  $("#picture").replaceChildren();
}

// ---- Zooming. Places are shares of the stage's width and height; `left` and `top` are those of the picture's corner.

let lens = { zoom: 1, left: 0, top: 0 };

function setLens(zoom, left, top) {
  const covering = offset => Math.min(0, Math.max(1 - zoom, offset));
  lens = { zoom, left: covering(left), top: covering(top) };
  $("#picture").style.transform = `translate(${100 * lens.left}%, ${100 * lens.top}%) scale(${zoom})`;
  $("#zoom-fit").textContent = `${rounded(zoom, 1)} ×`;
  stage.classList.toggle("zoomed", zoom > 1);
}

const fitPicture = () => setLens(1, 0, 0);
const moveBy = (right, down) => setLens(lens.zoom, lens.left + right, lens.top + down);

// What lies at (x, y) stays there.
function zoomBy(factor, x = 0.5, y = 0.5) {
  const zoom = Math.min(MAX_ZOOM, Math.max(1, lens.zoom * factor));
  const ratio = zoom / lens.zoom;
  setLens(zoom, x - ratio * (x - lens.left), y - ratio * (y - lens.top));
}

function pointerOf(event) {
  const box = stage.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

let dragged; // where the pointer last was

stage.onpointerdown = event => {
  stage.setPointerCapture(event.pointerId);
  dragged = pointerOf(event);
};
stage.onpointermove = event => {
  if (!event.isPrimary || !stage.hasPointerCapture(event.pointerId)) return;
  const [x, y] = pointerOf(event);
  moveBy(x - dragged[0], y - dragged[1]);
  dragged = [x, y];
};
stage.onwheel = event => {
  event.preventDefault();
  zoomBy(2 ** (-event.deltaY / 300), ...pointerOf(event));
};
stage.ondblclick = event => zoomBy(2, ...pointerOf(event));
$("#zoom-in").onclick = () => zoomBy(ZOOM_STEP);
$("#zoom-out").onclick = () => zoomBy(1 / ZOOM_STEP);
$("#zoom-fit").onclick = fitPicture;
