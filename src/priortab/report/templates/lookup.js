// The search boxes. Their data are unpacked when first asked for, and reach the page only as text.
const MAX_ANSWERS = 20;
const unpacked = new WeakMap();
const KINDS = {
  genes: { read: readGenes, answer: answerGene, unknown: unknownGene },
  samples: { read: readSamples, answer: answerSample, unknown: unknownSample },
};

function keyOf(name) {
  return name.trim().toUpperCase();
}

// Maps each name's key to the places of the lists that hold it.
function placesBy(lists, toKey) {
  const places = new Map();
  lists.forEach((names, place) => {
    for (const key of new Set(names.filter(Boolean).map(toKey))) {
      if (!places.get(key)?.push(place)) places.set(key, [place]);
    }
  });
  return places;
}

function element(tag, textContent = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}

function card(title, subtitle, ...parts) {
  const [box, heading] = [element("div", "", "card"), element("p")];
  heading.append(element("b", title), subtitle ? ` ${subtitle}` : "");
  box.append(heading, ...parts);
  return box;
}

// The data are packed by report/sections/sample_lookup.py.
function readSamples(data) {
  const names = [...new Set([...data.rows.map(([name]) => name), ...data.remarks.flatMap(([, names]) => names)])];
  return { ...data, names };
}

function sampleCard(data, name) {
  const remarks = data.remarks.filter(([, names]) => names.includes(name)).map(([text]) => element("p", `It ${text}.`));
  const rows = data.rows.filter(([sample]) => sample === name);
  if (!rows.length) return card(name, "", ...remarks);
  const [scroll, table] = [element("div", "", "scroll"), element("table")];
  table.createTHead().insertRow().append(...data.headings.map((text) => element("td", text, "quiet")));
  const body = table.createTBody();
  for (const [, ...cells] of rows) body.insertRow().append(...cells.map((text) => element("td", text)));
  scroll.append(table);
  const box = card(name, "", ...remarks, scroll, element("p", data.note, "note"));
  box.classList.add("sample");
  return box;
}

// Among several cohorts, a sample's name may start with its cohort's.
function answerSample(data, name) {
  const isIt = (other) => keyOf(other) === keyOf(name) || keyOf(other).endsWith(`:${keyOf(name)}`);
  return data.names.filter(isIt).slice(0, MAX_ANSWERS).map((other) => sampleCard(data, other));
}

function unknownSample(data, name) {
  const alike = data.names.filter((other) => keyOf(other).includes(keyOf(name))).slice(0, MAX_SUGGESTED);
  return `${name} is no sample of this experiment.${alike.length ? ` Did you mean ${alike.join(", ")}?` : ""}`;
}

function dataOf(box) {
  const read = async () => KINDS[box.dataset.kind].read(await (await unpack(box.dataset.packed)).json());
  if (!unpacked.has(box)) unpacked.set(box, read());
  return unpacked.get(box);
}

function fill(output, answers) {
  for (const canvas of output.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
  output.replaceChildren(...answers);
  for (const figure of output.querySelectorAll("figure")) figure.draw();
}

document.addEventListener("input", async ({ target }) => {
  const box = target.closest(".lookup");
  if (!box) return;
  const [{ answer, unknown }, data] = [KINDS[box.dataset.kind], await dataOf(box)];
  const text = target.value.trim();
  const split = (pattern) => text.split(pattern).map((name) => name.trim()).filter(Boolean);
  const names = text && answer(data, text).length ? [text] : split(/[,;\t]/.test(text) ? /[,;\t]/ : /\s/);
  const answers = names.slice(0, MAX_ANSWERS).flatMap((name) => {
    const found = answer(data, name);
    return found.length ? found : [element("p", unknown(data, name))];
  });
  if (names.length > MAX_ANSWERS) answers.push(element("p", `Only the first ${MAX_ANSWERS} names were looked up.`));
  fill(box.querySelector("output"), answers);
});

// A click on a point of a plot shows its gene or sample beneath.
document.addEventListener("pick", async ({ target: figure, detail: name }) => {
  const genes = figure.parentElement.querySelector(".lookup[data-kind=genes]");
  const box = genes ?? figure.closest(".chapter")?.querySelector(".lookup[data-kind=samples]");
  if (!box) return;
  const data = await dataOf(box);
  const withoutModality = data.modality ? name.replace(/ \([^(]*\)$/, "") : name;
  const output = figure.querySelector("output") ?? figure.appendChild(element("output"));
  fill(output, KINDS[box.dataset.kind].answer(data, withoutModality));
});
