// The table and the embryos, as `write_report` has put them into the page. A row is its number, and its cells stay in their columns.
const data = JSON.parse(document.querySelector("#data").textContent);
const columns = new Map(data.columns.map((name, i) => [name, data.values[i]]));
const rows = [...columns.get("image").keys()];
const cell = (row, name) => columns.get(name)?.[row] ?? null;
const hasPicture = row => cell(row, "labels") !== null;
const quantitiesOf = row => data.quantities[cell(row, "diameter_um") === null ? "px" : "um"];

// The address of a file in a row's result folder.
function link(row, file) {
  const folders = cell(row, "labels").split("/").slice(0, -1);
  return [...folders.map(encodeURIComponent), file].join("/");
}

// ---- Verdicts. The status `review` has two meanings: a part is in doubt, or the embryo is no plain blastocyst.

const doubtfulParts = row => cell(row, "doubtful")?.match(/\w+/g) ?? [];
const isDoubtful = (row, quantity) => doubtfulParts(row).includes(quantity.part);
const verdictOf = row => data.verdicts[row];

// ---- Embryos. `frames` are all the rows of one, and `curve` has the best plane of each time.

const embryoOf = new Map();
const bestPlanes = new Set(data.embryos.flatMap(embryo => embryo.curve));
const isBest = row => cell(row, "embryo") === null || bestPlanes.has(row);
const isPooled = row => cell(row, "current") && isBest(row);
const hasStacks = data.embryos.some(embryo => embryo.frames.length > embryo.curve.length);

for (const embryo of data.embryos) {
  for (const row of embryo.frames) embryoOf.set(row, embryo);
  embryo.film = embryo.curve.filter(row => hasPicture(row) && cell(row, "time") !== null);
  embryo.isFilm = embryo.film.length > 1;
  // It is shown by its own row, unless an earlier one is better: a film may end with an empty well.
  const candidates = [embryo.row, ...embryo.film.toReversed()].filter(hasPicture);
  embryo.portrait = candidates.find(row => !["look", "error"].includes(verdictOf(row)))
    ?? candidates.find(row => cell(row, "stage") !== "no embryo")
    ?? candidates[0];
}

// The planes that were taken of a row's embryo at the row's time, from the lowest.
function stackOf(row) {
  const frames = embryoOf.get(row)?.frames ?? [row];
  const stack = frames.filter(other => cell(other, "time") === cell(row, "time") && hasPicture(other));
  return stack.sort((a, b) => cell(a, "plane") - cell(b, "plane"));
}

// The place of a row's time in its embryo's film.
const placeInFilm = row => embryoOf.get(row).film.findIndex(other => cell(other, "time") === cell(row, "time"));

// ---- Searching

const searched = data.columns.filter(name => !data.numbers.includes(name) && !["labels", "model", "corrected", "current"].includes(name));
const comparable = text => text.trim().normalize().toLowerCase();
const rowTexts = [];

function textOf(row) {
  rowTexts[row] ??= comparable(searched.map(name => cell(row, name)).join("\n"));
  return rowTexts[row];
}
