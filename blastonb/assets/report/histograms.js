// The histograms above the table. They pool the current rows, and of a stack only the best plane.
const BAR_KINDS = ["ok", "review", "doubtful"];

function histogram(quantity, pooled) {
  const some = pooled.filter(row => cell(row, quantity.column) !== null);
  if (!some.length) return "";
  const [low, high] = extent(some.map(row => cell(row, quantity.column)));
  const count = Math.min(20, Math.ceil(Math.sqrt(some.length)) + 1);
  const bins = Array.from({ length: count }, () => ({ ok: 0, review: 0, doubtful: 0 }));
  for (const row of some) {
    const share = (cell(row, quantity.column) - low) / (high - low || 1);
    const kind = isDoubtful(row, quantity) ? "doubtful" : cell(row, "status");
    bins[Math.min(count - 1, Math.floor(share * count))][kind]++;
  }

  const [width, floor] = [190, 75];
  const tallest = Math.max(...bins.map(bin => bin.ok + bin.review + bin.doubtful));
  const plot = make("svg", { width, height: 90, role: "img", "aria-label": `Histogram of ${quantity.column}` },
    make("text", { y: 10 }, `tallest bar: ${tallest}`),
    make("text", { y: 88 }, measured(low)),
    make("text", { x: width, y: 88, "text-anchor": "end" }, measured(high)));
  for (const [i, bin] of bins.entries()) {
    let y = floor;
    for (const kind of BAR_KINDS) {
      const height = 60 * bin[kind] / tallest;
      y -= height;
      plot.append(make("rect", { class: kind, x: i * width / count, y, width: width / count - 1, height }));
    }
  }
  return make("figure", {}, plot, make("figcaption", {}, quantity.column));
}

function drawHistograms() {
  const pooled = rows.filter(isPooled);
  const keys = [colourKey("#0072b2", "ok"), colourKey("#a9b0b8", "review, not in doubt"), colourKey("#d55e00", "in doubt")];
  if (hasStacks) keys.push("Best planes only");
  const legend = make("small", {}, ...keys.map(key => make("div", {}, key)));
  $("#plots").replaceChildren(...[...quantityIn.values()].map(quantity => histogram(quantity, pooled)), legend);
}
