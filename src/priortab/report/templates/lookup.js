"use strict";

// The data are packed by report/sections/genes.py, and unpacked when first asked for.
const unpacked = new WeakMap();
const MAX_ANSWERS = 20;

async function readGenes(box) {
  const data = await (await unpack(box.dataset.packed)).json();
  return { ...data, effect: data.effect.split(" "), fdr: data.fdr.split(" "), keys: data.names.map(keyOf) };
}

function keyOf(name) {
  return name.trim().toUpperCase();
}

function describe(data, place) {
  const level = (column) => column?.levels[column.codes[place]];
  const name = data.names[place] + (data.modality ? ` (${level(data.modality)})` : "");
  const way = { h: "higher", l: "lower" }[data.directions[place]];
  const direction = way ? `${way} ${data.direction}` : "not shown to go with the outcome";
  return (
    `${name} ranks ${(place + 1).toLocaleString("en")} of ${data.names.length.toLocaleString("en")}, and is ` +
    `${direction}${data.contrast ? ` (${level(data.contrast)})` : ""}. ${data.measure} ${Number(data.effect[place])}, ` +
    `false discovery rate ${data.fdr[place]}, stability ${data.stability[place]}%.` +
    (data.signature.includes(data.names[place]) ? " It is in the signature." : "")
  );
}

// A name in a list of those that were dropped or renamed may carry its modality, as in "TP53:protein".
function found(data, name) {
  const key = keyOf(name);
  const isIt = (other) => keyOf(other) === key || keyOf(other).startsWith(`${key}:`);
  return [
    ...data.keys.flatMap((other, place) => (other === key ? [describe(data, place)] : [])),
    ...data.absent.flatMap(([why, names]) => names.split(", ").filter(isIt).map((other) => `${other} ${why}.`)),
  ];
}

function answer(data, name) {
  const lines = found(data, name);
  if (lines.length) return lines;
  const pair = data.renamed.split(", ").map((each) => each.split(" = ")).find(([old]) => keyOf(old) === keyOf(name));
  if (pair) return [`${pair[0]} was read as ${pair[1]}.`, ...found(data, pair[1])];
  const alike = new Set(data.names.filter((_, place) => data.keys[place].startsWith(keyOf(name))).slice(0, 8));
  return [`${name} ${data.missing}.${alike.size ? ` Names that start so: ${[...alike].join(", ")}.` : ""}`];
}

document.addEventListener("input", async ({ target }) => {
  const box = target.closest(".lookup");
  if (!box) return;
  if (!unpacked.has(box)) unpacked.set(box, readGenes(box));
  const data = await unpacked.get(box);
  const text = target.value.trim();
  const names = text && found(data, text).length ? [text] : text.split(/[\s,;]+/).filter(Boolean);
  const lines = names.slice(0, MAX_ANSWERS).flatMap((name) => answer(data, name));
  if (names.length > MAX_ANSWERS) lines.push(`Only the first ${MAX_ANSWERS} names were looked up.`);
  box.querySelector("output").textContent = lines.join("\n");
});
