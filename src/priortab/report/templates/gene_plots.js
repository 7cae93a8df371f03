// Draws one gene against the outcome, from the data of report/gene_plots.py.
const [LEVELS, FIRST_LETTER, QUANTILES] = [80, 40, 5];
const PLOT_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"];
const colourOf = (place) => PLOT_COLOURS[place % PLOT_COLOURS.length];
const levelsOf = (text) => [...text].map((letter) => (letter === " " ? null : letter.charCodeAt(0) - FIRST_LETTER));
const axisOf = (text, more) => ({ title: { display: true, text: brief(text, 60) }, grid: { color: "#eef1f4" }, ...more });
const lineOf = (points, colour, more) => ({
  data: points.map(([x, y]) => ({ x, y })),
  showLine: true,
  borderColor: colour,
  backgroundColor: colour,
  borderWidth: 1.5,
  pointRadius: 0,
  pointHitRadius: 0,
  ...more,
});

function survivalPlot(plots, place, panel) {
  const [steps, sizes] = [levelsOf(plots.summaries[place]), plots.ranges[place].split(" ").map(Number)];
  const datasets = ["Lower values", "Higher values"].map((label, half) => {
    let level = LEVELS;
    const curve = panel.times.map((time, at) => [time, (level -= steps[half * panel.times.length + at]) / LEVELS]);
    const look = { label: `${label} (${sizes[half]})`, pointRadius: 2, borderDash: half ? [6, 3] : [] };
    return lineOf(sizes[half] ? [[0, 1], ...curve] : [], colourOf(half), look);
  });
  return {
    datasets,
    scales: { x: axisOf(panel.title, { min: 0 }), y: axisOf("Share without the event", { min: 0, max: 1 }) },
    hasLegend: true,
    note: `Kaplan-Meier estimates at ${panel.times.length} times, for the samples on each side of the median, until a tenth are left.`,
  };
}

// One stroke draws the lower whisker, the box with its median, and the upper whisker.
function boxOf([lowest, lower, median, upper, highest], x, colour) {
  const [left, right] = [x - 0.3, x + 0.3];
  const stroke = [[x, lowest], [x, lower], [left, lower], [left, median], [right, median], [right, lower], [x, lower]];
  stroke.push([left, lower], [left, upper], [right, upper], [right, median], [right, upper], [x, upper], [x, highest]);
  return lineOf(stroke, colour);
}

function valuePlot(plots, place, panel, name) {
  const [low, span] = plots.ranges[place].split(" ").map(Number);
  const valuesOf = (text) => levelsOf(text).map((level) => (level === null ? null : low + (span * level) / LEVELS));
  const jitter = (row) => (panel.isScatter ? 0 : 0.5 * (((row * 0.618034) % 1) - 0.5));
  const points = valuesOf(plots.points[place] ?? "")
    .map((y, row) => ({ x: panel.x[row] + jitter(row), y, name: plots.samples[panel.positions[row]] }))
    .filter(({ y }) => y !== null);
  const dots = {
    data: points,
    backgroundColor: points.map(({ x }) => `${colourOf(panel.isScatter ? 0 : Math.round(x))}80`),
    borderWidth: 0,
    pointRadius: points.length > 300 ? 1.8 : 3,
  };
  const y = axisOf(`${brief(name, 18)}, ${plots.unit}`);
  if (panel.isScatter && points.length) {
    return { datasets: [dots], scales: { x: axisOf(panel.title), y }, note: "Each point is a sample." };
  }
  const quantiles = valuesOf(plots.summaries[place]);
  const boxes = panel.labels.map((_, box) => {
    const colour = points.length ? INK : colourOf(panel.isScatter ? 0 : box);
    return boxOf(quantiles.slice(QUANTILES * box, QUANTILES * (box + 1)), box, colour);
  });
  const x = axisOf(panel.title, {
    min: -0.5,
    max: boxes.length - 0.5,
    grid: { display: false },
    afterBuildTicks: (axis) => (axis.ticks = boxes.map((_, value) => ({ value }))),
    ticks: { autoSkip: false, callback: (box) => [brief(panel.labels[box], 20), `n = ${panel.counts[box]}`] },
  });
  const rest = points.length ? "Each point is a sample." : "The page has room for single samples only for the top of the list.";
  return {
    datasets: [...boxes, dots],
    scales: { x, y },
    note: `Boxes show the quartiles, and whiskers the 5th and 95th percentiles. ${rest}`,
  };
}

// Returns a figure, which is drawn once it is in the page.
function genePlot({ plots, adjustments }, place, name) {
  if (place >= plots.panel.length) {
    return element("p", `Only the first ${plots.panel.length.toLocaleString("en")} have plots.`, "note");
  }
  const panel = plots.panels[plots.panel[place]];
  const { datasets, scales, hasLegend = false, note } = (panel.times ? survivalPlot : valuePlot)(plots, place, panel, name);
  const [figure, frame, canvas] = [element("figure", "", "live"), element("div", "", "frame"), element("canvas")];
  const button = element("button", "PNG");
  button.dataset.save = `${name}.png`;
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", `${name} against ${panel.title}`);
  frame.append(canvas);
  const unadjusted = adjustments ? ` Unlike the test, the plot is not adjusted for ${adjustments}.` : "";
  figure.append(frame, element("figcaption", `${note}${unadjusted} `));
  figure.lastChild.append(button);
  const plugins = {
    legend: { display: hasLegend, labels: { boxHeight: 1, boxWidth: 24 } },
    tooltip: { displayColors: false, filter: ({ raw }) => raw.name, callbacks: { title: () => "", label: ({ raw }) => raw.name } },
  };
  const options = { animation: false, locale: "en", maintainAspectRatio: false, devicePixelRatio: 3, scales, plugins };
  figure.draw = () => new Chart(canvas, { type: "scatter", data: { datasets }, options });
  return figure;
}
