// How numbers, names and verdicts are worded.
const PART_NAMES = { zp: "zona", embryo: "embryo's outline", te: "TE", icm: "ICM" };
const COLUMN_TITLES = new Map([
  ["stage", "Stage"],
  ["focus", "Focus"],
  ["confidence", "Confidence"],
  ["expansion", "Expansion grade"],
  ["expansion_probability", "Its probability"],
  ["te_grade", "TE grade"],
]);

const rounded = (value, decimals) => String(Number(value.toFixed(decimals)));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const measured = value => Math.abs(value) < 100 ? String(Number(value.toPrecision(3))) : rounded(value, 0);

// Hours get two decimals, or as many as it takes to tell two frames of a film apart.
function decimalsOfHours() {
  let shortest = 0.01;
  for (const { film } of data.embryos) {
    for (let i = 1; i < film.length; i++) {
      const step = cell(film[i], "hours") - cell(film[i - 1], "hours");
      if (step > 0) shortest = Math.min(shortest, step);
    }
  }
  return Math.ceil(-Math.log10(shortest));
}
const HOUR_DECIMALS = decimalsOfHours();

// A cell as text. Measurements are rounded, but not the numbers that say where a frame lies.
function shown(row, name) {
  const value = cell(row, name);
  if (typeof value !== "number" || ["time", "plane", "page"].includes(name)) return String(value ?? "");
  return name === "hours" ? rounded(value, HOUR_DECIMALS) : measured(value);
}

function nameOf(row) {
  const page = cell(row, "page");
  return page === null ? cell(row, "image") : `${cell(row, "image")}, page ${page}`;
}

const titleOf = embryo => /^\d+$/.test(embryo.name) ? `Embryo ${embryo.name}` : embryo.name;
const momentOf = row => cell(row, "hours") === null ? `frame ${shown(row, "time")}` : `${shown(row, "hours")} h`;
const amountOf = (row, quantity) => `${shown(row, quantity.column)} ${quantity.unit}`.trim();

function verdictInWords(row) {
  const verdict = verdictOf(row);
  if (verdict === "earlier") return "An earlier stage";
  if (verdict === "other") return "Another stage";
  if (verdict !== "look") return verdict;
  const parts = doubtfulParts(row).map(part => PART_NAMES[part]);
  const everything = parts.length === Object.keys(PART_NAMES).length;
  return `Needs a look: ${everything ? "all parts" : parts.join(", ")}`;
}
