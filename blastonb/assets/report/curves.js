// A film's curves, with its events and a cursor. Each kind of mark is one path, so a long film costs no more elements than a short one.
const MARGIN = { left: 34, right: 18, top: 14, bottom: 18 };
const LABEL_ROOM = 40; // an event gets a label only this far from all others

const dotAt = ([x, y]) => `M${x} ${y}h0`;
const crossAt = ([x, y]) => `M${x - 2} ${y - 2}l4 4m0 -4l-4 4`;
const lineThrough = points => points.map(([x, y], i) => `${i ? "L" : "M"}${x} ${y}`).join("");

// At most about `count` round numbers from `low` to `high`.
function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
  const found = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) found.push(Number((i * step).toPrecision(12)));
  return found;
}

// An axis spans enough that the noise of the masks does not look like a change.
function rangeOf(values, quantity) {
  const [low, high] = extent(values);
  if (!quantity.unit) return [0, Math.max(0.3, 1.05 * high)]; // a share
  const span = Math.max(1.1 * (high - low), 0.2 * high) || 1;
  const bottom = Math.max(0, (low + high - span) / 2);
  return [bottom, bottom + span];
}

class Curves {
  constructor(embryo, width, height) {
    this.embryo = embryo;
    this.width = width;
    this.height = height;
    this.times = embryo.film.map(row => cell(row, embryo.clock));
    this.plots = data.quantities[embryo.unit].filter(quantity => quantity.over_time).map(quantity => this.plot(quantity));
    this.node = make("div", { class: "curves" }, ...this.plots.map(plot => plot.figure));
  }

  x(time) {
    const [first, last] = [this.times[0], this.times.at(-1)];
    return MARGIN.left + (this.width - MARGIN.left - MARGIN.right) * (time - first) / (last - first || 1);
  }

  upright(x, kind) {
    return make("line", { class: kind, x1: x, x2: x, y1: MARGIN.top, y2: this.height - MARGIN.bottom });
  }

  timeAxis() {
    const [first, last] = [this.times[0], this.times.at(-1)];
    const inHours = this.embryo.clock === "hours";
    let times = last > first ? ticks(first, last, 6) : [first];
    if (!inHours && this.times.every(Number.isInteger)) times = times.filter(Number.isInteger); // there is no frame 1.5
    return times.flatMap((time, i) => {
      const ofFrames = i === 0 ? `frame ${time}` : String(time);
      const label = make("text", { x: this.x(time), y: this.height - 4, "text-anchor": "middle" }, inHours ? `${time} h` : ofFrames);
      return [this.upright(this.x(time), "grid"), label];
    });
  }

  events() {
    const marks = [];
    const labelled = [];
    const label = (x, text) => {
      if (labelled.some(other => Math.abs(other - x) < LABEL_ROOM)) return;
      labelled.push(x);
      marks.push(make("text", { x: Math.min(x, this.width - LABEL_ROOM / 2), y: 10, "text-anchor": "middle" }, text));
    };
    if (this.embryo.cavity !== null) {
      marks.push(this.upright(this.x(this.embryo.cavity), "cavity"));
      label(this.x(this.embryo.cavity), "cavity");
    }
    for (const { start, end, shrinkage } of this.embryo.collapses) {
      const [left, right] = [this.x(start) - 2, this.x(end) + 2];
      const height = this.height - MARGIN.top - MARGIN.bottom;
      marks.push(make("rect", { class: "collapse", x: left, y: MARGIN.top, width: right - left, height }));
      label((left + right) / 2, `−${Math.round(shrinkage)} %`);
    }
    return marks;
  }

  // The line joins the frames whose part is not in doubt, whatever their stage.
  values(quantity) {
    const value = row => cell(row, quantity.column);
    const frames = this.embryo.film.filter(row => value(row) !== null && cell(row, "stage") !== "no embryo");
    if (!frames.length) return [make("text", { x: this.width / 2, y: this.height / 2, "text-anchor": "middle" }, "not measured")];
    const [low, high] = rangeOf(frames.map(value), quantity);
    const floor = this.height - MARGIN.bottom;
    const y = amount => floor - (floor - MARGIN.top) * (amount - low) / (high - low);
    const point = row => [this.x(cell(row, this.embryo.clock)), y(value(row))];
    const trusted = frames.filter(row => !isDoubtful(row, quantity)).map(point);
    const doubtful = frames.filter(row => isDoubtful(row, quantity)).map(point);
    const axis = ticks(low, high, 5).flatMap(tick => [
      make("line", { class: "grid", x1: MARGIN.left, x2: this.width - MARGIN.right, y1: y(tick), y2: y(tick) }),
      make("text", { x: MARGIN.left - 6, y: y(tick) + 4, "text-anchor": "end" }, String(tick)),
    ]);
    return [
      ...axis,
      make("path", { class: "crosses", d: doubtful.map(crossAt).join("") }),
      make("path", { class: "line", d: lineThrough(trusted) }),
      make("path", { class: "dots", d: trusted.map(dotAt).join(""), style: `stroke-width: ${frames.length > 100 ? 2 : 4}` }),
    ];
  }

  plot(quantity) {
    const cursor = this.upright(-10, "cursor");
    const reading = make("span");
    const title = quantity.unit ? `${quantity.title} (${quantity.unit})` : quantity.title;
    const svg = make("svg", { viewBox: `0 0 ${this.width} ${this.height}`, role: "img", "aria-label": `${title} over time` },
      ...this.timeAxis(), ...this.values(quantity), ...this.events(), cursor);
    const figure = make("figure", {}, make("figcaption", {}, title, reading), svg);
    return { quantity, figure, cursor, reading };
  }

  // Put the cursor on a row, or take it away with null.
  pointAt(row) {
    const x = row === null ? -10 : this.x(cell(row, this.embryo.clock));
    for (const { quantity, cursor, reading } of this.plots) {
      cursor.setAttribute("x1", x);
      cursor.setAttribute("x2", x);
      const known = row !== null && cell(row, quantity.column) !== null;
      reading.textContent = known ? `${amountOf(row, quantity)} at ${momentOf(row)}` : "";
      reading.className = known && isDoubtful(row, quantity) ? "doubtful" : "";
    }
  }

  // The place in the film that is nearest to the pointer.
  placeOf(event) {
    const box = (event.target.closest("figure") ?? this.plots[0].figure).getBoundingClientRect();
    const x = (event.clientX - box.left) * this.width / box.width;
    const distances = this.times.map(time => Math.abs(this.x(time) - x));
    return distances.indexOf(extent(distances)[0]);
  }
}

function curveKeys() {
  const key = (name, mark) => make("span", { class: "key" }, make("svg", { width: 12, height: 14 }, mark), name);
  return [
    key("measured", make("path", { class: "dots", d: dotAt([6, 7]) })),
    key("its part is in doubt", make("path", { class: "crosses", d: crossAt([6, 7]) })),
    key("cavity from here", make("path", { class: "cavity", d: "M6 0v14" })),
    key("collapse, with the loss of area", make("rect", { class: "collapse", width: 12, height: 14 })),
  ];
}
