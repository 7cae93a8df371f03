"use strict";

// Draws the data of report/charts.py with Chart.js, in place of a figure's image, once the figure comes into view.
const INK = "#1d2733";
const MAX_NAMED = 6; // points in one tooltip
const brief = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const tickLabel = (value) =>
  Math.abs(value) >= 1e5 ? compact.format(value) : value.toLocaleString("en", { maximumSignificantDigits: 6 });

Chart.defaults.color = INK;
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

// The diagonal, the names beside points, and the rectangle that is being dragged.
function overlay(data, view) {
  return {
    id: "overlay",
    afterDatasetsDraw(chart) {
      const { ctx, chartArea: area, scales } = chart;
      ctx.save();
      ctx.beginPath();
      ctx.rect(area.left, area.top - 8, area.width, area.height + 8);
      ctx.clip();
      if (data.hasDiagonal) drawDiagonal(ctx, scales);
      drawNames(chart, data, view);
      ctx.fillStyle = "#0072b222";
      if (view.drag) ctx.fillRect(view.drag.x, view.drag.y, view.drag.width, view.drag.height);
      ctx.restore();
    },
  };
}

function drawDiagonal(ctx, { x, y }) {
  ctx.strokeStyle = "#7b8694";
  ctx.setLineDash([5, 4]);
  ctx.beginPath();
  for (const value of [x.min, x.max]) ctx.lineTo(x.getPixelForValue(value), y.getPixelForValue(value));
  ctx.stroke();
}

function drawNames(chart, data, view) {
  const { ctx, chartArea, scales } = chart;
  const written = [];
  Object.assign(ctx, { fillStyle: INK, lineJoin: "round" });
  ctx.setLineDash([]);
  ctx.font = `11px ${Chart.defaults.font.family}`;
  for (const place of data.labelled) {
    if (!chart.isDatasetVisible(data.colourings[view.colour].codes[place])) continue;
    const name = brief(data.names[place], 20);
    const width = ctx.measureText(name).width;
    const x = scales.x.getPixelForValue(data.axes[view.x].values[place]);
    const y = scales.y.getPixelForValue(data.axes[view.y].values[place]) - 3;
    if (!chart.isPointInArea({ x, y: y + 3 })) continue;
    const left = x + 8 + width > chartArea.right ? x - 8 - width : x + 8;
    if (written.some((box) => left < box.right && left + width > box.left && Math.abs(y - box.y) < 13)) continue;
    written.push({ left, right: left + width, y });
    Object.assign(ctx, { strokeStyle: "#fff", lineWidth: 3 });
    ctx.strokeText(name, left, y);
    ctx.fillText(name, left, y);
    Object.assign(ctx, { strokeStyle: INK, lineWidth: 1 });
    ctx.beginPath();
    ctx.arc(x, y + 3, data.radius + 1, 0, 2 * Math.PI);
    ctx.stroke();
  }
}

function datasetsOf(data, view) {
  const { levels, colours, codes } = data.colourings[view.colour];
  const datasets = levels.map((label, code) => ({
    label: brief(label, 28),
    data: [],
    backgroundColor: `${colours[code]}c0`,
    hoverBackgroundColor: colours[code],
    borderWidth: 0,
    order: -code, // later levels lie on top
  }));
  const [xs, ys] = [data.axes[view.x].values, data.axes[view.y].values];
  codes.forEach((code, place) => datasets[code].data.push({ x: xs[place], y: ys[place], place }));
  return datasets;
}

function rangeOf(values, margin = 0.05) {
  const known = values.filter((value) => value !== null);
  const [min, max] = [Math.min(...known), Math.max(...known)];
  const spare = margin * (max - min || 1);
  return { min: min - spare, max: max + spare };
}

function optionsOf(data, view) {
  const { title, levels, codes, values, hasLegend } = data.colourings[view.colour];
  const axis = (side) => ({
    title: { display: true, text: brief(data.axes[view[side]].title, 50) },
    grid: { color: "#eef1f4" },
    ticks: { maxTicksLimit: 9, includeBounds: false, maxRotation: 0, callback: tickLabel },
    ...(view.zoom?.[side] ?? rangeOf(data.axes[view[side]].values)),
  });
  const describe = ({ raw: { place } }) =>
    data.names[place] + (title ? `: ${values?.[place] ?? levels[codes[place]]}` : "");
  return {
    animation: false,
    locale: "en",
    maintainAspectRatio: false,
    devicePixelRatio: Math.max(devicePixelRatio, 3), // sharp enough for a PNG in a paper
    elements: { point: { radius: data.radius, hoverRadius: data.radius + 2, hitRadius: 6 } },
    interaction: { mode: "nearest", intersect: true },
    scales: { x: axis("x"), y: axis("y") },
    plugins: {
      legend: {
        display: hasLegend,
        title: { display: true, text: brief(title, 50), font: { weight: 600 }, padding: { top: 6 } },
        labels: { usePointStyle: true, boxHeight: 7, padding: 8, sort: (a, b) => a.datasetIndex - b.datasetIndex },
      },
      tooltip: {
        usePointStyle: true,
        filter: (_, index) => index < MAX_NAMED,
        callbacks: { title: () => "", label: describe },
      },
    },
  };
}

function chooser(text, choices, chosen, onChoice) {
  const label = Object.assign(document.createElement("label"), { textContent: `${text} ` });
  const select = label.appendChild(document.createElement("select"));
  select.append(...choices.map(({ title }, place) => new Option(brief(title, 60), place, false, place === chosen)));
  select.addEventListener("change", () => onChoice(select.selectedIndex));
  return label;
}

// Dragging a mouse over a part of the plot zooms into it, and a double click zooms out.
function allowZoom(chart, view, show) {
  const { canvas } = chart;
  canvas.addEventListener("mousedown", ({ offsetX: x, offsetY: y }) => (view.drag = { x, y, width: 0, height: 0 }));
  canvas.addEventListener("mousemove", ({ offsetX, offsetY }) => {
    if (!view.drag) return;
    Object.assign(view.drag, { width: offsetX - view.drag.x, height: offsetY - view.drag.y });
    chart.draw();
  });
  document.addEventListener("mouseup", () => {
    if (!view.drag) return;
    const { x, y, width, height } = view.drag;
    const range = (scale, ...ends) => rangeOf(ends.map((end) => scale.getValueForPixel(end)), 0);
    view.drag = null;
    if (Math.min(Math.abs(width), Math.abs(height)) < 10) return chart.draw();
    show({ zoom: { x: range(chart.scales.x, x, x + width), y: range(chart.scales.y, y, y + height) } });
  });
  canvas.addEventListener("dblclick", () => show({ zoom: null }));
}

async function startChart(figure) {
  const data = await (await unpack(figure.dataset.chart)).json();
  const view = { x: 0, y: 1, colour: 0, zoom: null, drag: null };
  const canvas = figure.querySelector("canvas");
  figure.classList.add("live");
  const chart = new Chart(canvas, {
    type: "scatter",
    data: { datasets: datasetsOf(data, view) },
    options: optionsOf(data, view),
    plugins: [overlay(data, view)],
  });
  function show(change) {
    Object.assign(view, change);
    if (!("zoom" in change)) chart.data.datasets = datasetsOf(data, view);
    if ("x" in change || "y" in change) view.zoom = null;
    chart.options = optionsOf(data, view);
    chart.update();
  }
  const controls = figure.querySelector(".controls");
  if (data.colourings.length > 1) controls.append(chooser("Colour", data.colourings, 0, (colour) => show({ colour })));
  for (const side of data.axes.length > 2 ? ["x", "y"] : []) {
    controls.append(chooser(side, data.axes, view[side], (place) => show({ [side]: place })));
  }
  allowZoom(chart, view, show);
  // Other scripts may listen for a point's name.
  canvas.addEventListener("click", (event) => {
    const [point] = chart.getElementsAtEventForMode(event, "nearest", { intersect: true }, false);
    const detail = point && data.names[chart.data.datasets[point.datasetIndex].data[point.index].place];
    if (point) figure.dispatchEvent(new CustomEvent("pick", { detail, bubbles: true }));
  });
}

const chartWatcher = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      chartWatcher.unobserve(target);
      startChart(target);
    }
  },
  { rootMargin: "800px" },
);
document.querySelectorAll("[data-chart]").forEach((figure) => chartWatcher.observe(figure));
