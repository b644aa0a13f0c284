// The embryos, each on a card: its picture, and its events and curves or its focal planes.
function listEmbryos() {
  const wanted = comparable(state.find);
  const fits = embryo => comparable(`${titleOf(embryo)}\n${embryo.events}`).includes(wanted) || textOf(embryo.row).includes(wanted);
  return data.embryos.filter(fits);
}

// The curves are one slider. The pointer and the arrow keys pick a frame, which the card's picture shows; a click or Enter opens it.
function sliderOf(embryo, picture) {
  const curves = new Curves(embryo, 310, 150);
  const slider = curves.node;
  const last = embryo.film.length - 1;
  let place = Math.max(0, embryo.film.indexOf(embryo.portrait));

  function showInPicture(row) {
    picture.querySelector("img").src = link(row, "preview.jpg");
    picture.querySelector("small").textContent = `${momentOf(row)} · ${verdictInWords(row)}`;
    picture.onclick = () => openRow(row);
  }
  function pick(wanted) {
    place = Math.min(last, Math.max(0, wanted));
    const row = embryo.film[place];
    slider.setAttribute("aria-valuenow", place);
    slider.setAttribute("aria-valuetext", momentOf(row));
    curves.pointAt(row);
    showInPicture(row);
  }
  function rest() {
    curves.pointAt(null);
    showInPicture(embryo.portrait);
  }

  slider.tabIndex = 0;
  slider.setAttribute("role", "slider");
  slider.setAttribute("aria-label", `Frame of ${titleOf(embryo)}. Enter opens it.`);
  slider.setAttribute("aria-valuemax", last);
  slider.onfocus = () => pick(place);
  slider.onpointermove = event => pick(curves.placeOf(event));
  slider.onblur = slider.onpointerleave = rest;
  slider.onclick = event => openRow(embryo.film[curves.placeOf(event)]);
  slider.onkeydown = event => {
    const tenth = Math.ceil(last / 10);
    const wanted = { ArrowLeft: place - 1, ArrowRight: place + 1, PageUp: place - tenth, PageDown: place + tenth, Home: 0, End: last }[event.key];
    if (event.key === "Enter") openRow(embryo.film[place]);
    else if (wanted !== undefined && !event.altKey) pick(wanted);
    else return;
    event.preventDefault();
  };
  rest();
  return slider;
}

function filmCard(embryo) {
  const { film } = embryo;
  const picture = previewOf(embryo.portrait, make("small"));
  const about = `${counted(embryo.curve.length, "frame")}, from ${momentOf(film[0])} to ${momentOf(film.at(-1))}: ${embryo.tally}`;
  const playFilm = () => {
    openRow(film[0]);
    play();
  };
  const header = make("header", {}, make("h2", {}, titleOf(embryo)), make("small", {}, about), make("button", { onclick: playFilm }, "Play"));
  return make("article", {}, picture, make("div", {}, header, make("p", { class: "events" }, embryo.events), sliderOf(embryo, picture)));
}

function planeOf(row) {
  const best = bestPlanes.has(row);
  const preview = previewOf(row, `plane ${shown(row, "plane")}`);
  if (cell(row, "focus") !== null) preview.append(make("div", {}, `focus ${cell(row, "focus").toFixed(2)}`));
  if (best) preview.append(make("div", {}, "the best"));
  preview.classList.toggle("best", best);
  return preview;
}

// An embryo that has pictures of one time at most.
function stackCard(embryo) {
  const row = embryo.portrait ?? embryo.row;
  const stack = stackOf(row);
  const header = make("header", {}, make("h2", {}, titleOf(embryo)), make("small", {}, nameOf(row)));
  const facts = make("dl", { class: "facts" }, ...factsOf(row, ["stage", "expansion", "te_grade"]));
  const planes = make("div", { class: "planes" }, ...(stack.length > 1 ? stack.map(planeOf) : []));
  const text = make("div", {}, header, make("p", {}, ...verdictAndReason(row)));
  if (cell(row, "time") !== null) text.append(make("p", { class: "events" }, embryo.events));
  text.append(make("div", { class: "stack" }, facts, planes));
  return make("article", {}, hasPicture(row) ? previewOf(row) : make("div"), text);
}

function drawEmbryos(page) {
  $(".marks").hidden = !page.some(embryo => embryo.isFilm);
  $("#cards").replaceChildren(...page.map(embryo => embryo.isFilm ? filmCard(embryo) : stackCard(embryo)));
}
