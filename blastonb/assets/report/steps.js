// Going from one picture of the large view to another: through the list, the planes or the times, by hand or as a film.
let heldPlane = null; // the plane that the reader has chosen, or null to follow the best one

function openRow(row) {
  pause();
  heldPlane = bestPlanes.has(row) ? null : cell(row, "plane");
  change({ open: row });
}

function showTime(place) {
  const best = embryoOf.get(state.open).film[place];
  const held = heldPlane === null ? undefined : stackOf(best).find(row => cell(row, "plane") === heldPlane);
  change({ open: held ?? best });
}

function openTime(place) {
  pause();
  showTime(place);
}

const isInFilm = row => Boolean(embryoOf.get(row)?.isFilm) && placeInFilm(row) >= 0;

// An axis has a label, and what a step back or forth does. That is null at its ends.
function axis(label, place, count, go) {
  const stepTo = next => place >= 0 && next >= 0 && next < count ? () => go(next) : null;
  return { label, back: stepTo(place - 1), forth: stepTo(place + 1) };
}

// The list from which the large view was opened.
function listAxis(row) {
  const ofEmbryos = state.view === "embryos";
  const pictures = ofEmbryos ? listed.map(embryo => embryo.portrait).filter(one => one !== undefined) : listed.filter(hasPicture);
  const place = pictures.indexOf(ofEmbryos ? embryoOf.get(row)?.portrait : row);
  const label = place < 0 ? "Not in the filtered list" : `${ofEmbryos ? "Embryo" : "Image"} ${place + 1} of ${pictures.length}`;
  return axis(label, place, pictures.length, next => openRow(pictures[next]));
}

function planeAxis(row) {
  const stack = stackOf(row);
  if (stack.length < 2) return null;
  const label = `Plane ${shown(row, "plane")}${bestPlanes.has(row) ? ", the best" : ""}`;
  return axis(label, stack.indexOf(row), stack.length, next => openRow(stack[next]));
}

function timeAxis(row) {
  if (!isInFilm(row)) return null;
  const hours = cell(row, "hours") === null ? "" : ` (${momentOf(row)})`;
  return axis(`Frame ${shown(row, "time")}${hours}`, placeInFilm(row), embryoOf.get(row).film.length, openTime);
}

// ---- Playing

let playing = null; // the timer that brings the next frame

function pause() {
  clearInterval(playing);
  playing = null;
  $("#play").textContent = "Play";
}

// A film takes half a minute, at no fewer than 5 and no more than 20 frames a second. It waits for a slow disk.
function play() {
  const last = embryoOf.get(state.open).film.length - 1;
  const milliseconds = Math.min(200, Math.max(50, 30000 / last));
  if (placeInFilm(state.open) === last) showTime(0);
  $("#play").textContent = "Pause";
  playing = setInterval(() => {
    if (stage.getAttribute("aria-busy") === "true") return;
    const next = placeInFilm(state.open) + 1;
    showTime(next);
    if (next === last) pause();
  }, milliseconds);
}

function playOrPause() {
  if (playing !== null) pause();
  else if (isInFilm(state.open)) play();
}
