// All that the reader has chosen. It is kept in the browser's history, so Reload restores it and Back closes the large view.
const START = {
  view: data.view,
  find: "",
  overlays: true,
  firstEmbryo: 0,
  firstImage: 0,
  sort: "status",
  sign: 1,
  status: "",
  best: false,
  all: false,
  open: null, // the row in the large view
  show: "outlines",
  size: `${rows.length} ${data.embryos.length}`,
};

// A row's number means nothing once a run has written a report of another size.
function restored(saved) {
  const { view, firstEmbryo, firstImage, open, size } = START;
  if (saved?.size === size) return { ...START, ...saved };
  return { ...START, ...saved, view, firstEmbryo, firstImage, open, size };
}

let state = restored(history.state);
let goingBack = false;
let delayedSave;

// The large view has one entry in the history, on top of the list's. Going back takes a moment,
// and until it is over we leave the history alone: a second step back would leave the report.
function save() {
  if (goingBack) return;
  const isOpen = state.open !== null;
  const wasOpen = typeof history.state?.open === "number";
  try {
    if (isOpen === wasOpen) {
      history.replaceState(state, "");
    } else if (isOpen) {
      history.pushState(state, "");
    } else {
      goingBack = true;
      history.back();
    }
  } catch {
    // A sandbox may keep no history.
  }
}

function change(changes) {
  const staysOpen = state.open !== null && changes.open !== null;
  state = { ...state, ...changes };
  clearTimeout(delayedSave);
  if (staysOpen) delayedSave = setTimeout(save, 300); // browsers ration the history, and a film has many steps
  else save();
  draw();
}

onpopstate = event => {
  const open = goingBack ? state.open : restored(event.state).open;
  goingBack = false;
  change({ open });
};
