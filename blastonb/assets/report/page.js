// The page as a whole: its heading, its controls, and which list it shows.
const VIEWS = {
  embryos: { list: listEmbryos, draw: drawEmbryos, first: "firstEmbryo", size: 20 },
  images: { list: listImages, draw: drawImages, first: "firstImage", size: 50 },
};
let listed = []; // the embryos or the rows that the reader's choices leave, in their order
let drawn = {}; // the state that the page shows

function drawPagers(view) {
  const first = state[view.first];
  const turnTo = next => () => {
    change({ [view.first]: next });
    $("#bar").scrollIntoView({ block: "nearest" });
  };
  for (const pager of each(".pager")) {
    const [previous, range, next] = pager.children;
    range.textContent = listed.length ? `${first + 1}–${Math.min(first + view.size, listed.length)} of ${listed.length}` : "None found";
    setAction(previous, first > 0 ? turnTo(first - view.size) : null);
    setAction(next, first + view.size < listed.length ? turnTo(first + view.size) : null);
  }
}

function drawControls() {
  for (const input of each("[data-state]")) {
    const value = state[input.dataset.state];
    if (input.type === "radio") input.checked = input.value === value;
    else if (input.type === "checkbox") input.checked = value;
    else if (input.value !== value) input.value = value;
  }
  for (const button of each("[data-view]")) button.setAttribute("aria-pressed", button.dataset.view === state.view);
  for (const name in VIEWS) $(`#${name}`).hidden = name !== state.view;
  document.body.classList.toggle("plain", !state.overlays);
}

// Only what has changed is drawn again.
function draw() {
  const changed = (...names) => names.some(name => state[name] !== drawn[name]);
  const view = VIEWS[state.view];
  const listChanged = changed("view", "find", "sort", "sign", "status", "best");
  drawControls();
  if (listChanged) listed = view.list();
  if (listChanged || changed(view.first, "all")) {
    const first = state[view.first];
    view.draw(listed.slice(first, first + view.size));
    drawPagers(view);
  }
  if (changed("open", "show")) drawViewer(drawn.open);
  drawn = state;
}

function drawHeading() {
  const { models, scales } = data.made;
  const links = data.files.map(name => make("a", { href: encodeURIComponent(name) }, name));
  $("#summary").textContent = data.overview;
  if (models.length) $("#made").textContent = `Model: ${models.join(", ")}. Scale: ${scales.join(", ")}.`;
  $("#files").append("Files: ", ...links.flatMap((node, i) => i ? [", ", node] : [node]), ".");
  $("#cautions").append(...data.cautions.map(text => make("p", {}, text)));
}

function onInput({ target }) {
  const name = target.dataset.state;
  const changes = { [name]: target.type === "checkbox" ? target.checked : target.value };
  if (["find", "status", "best"].includes(name)) changes.firstImage = 0;
  if (name === "find") changes.firstEmbryo = 0;
  change(changes);
}

function start() {
  $("#how").hidden = true;
  $("#views").hidden = data.view !== "embryos";
  $("#only-best").hidden = !hasStacks;
  drawHeading();
  $(".marks").append(...curveKeys(), "Click a curve to open that frame.");
  for (const legend of each(".legend")) legend.append(...Object.entries(data.palette).map(([name, colour]) => colourKey(colour, name)));
  for (const input of each("[data-state]")) input.oninput = onInput;
  for (const button of each("[data-view]")) button.onclick = () => change({ view: button.dataset.view });
  draw();
  save();
}

start();
