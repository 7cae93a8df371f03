// Answers for a gene, from the data of report/sections/gene_lookup.py and the dictionary of report/gene_names.py.
const MAX_SUGGESTED = 8;
const looseKey = (name) => keyOf(name).replace(/[-_ ]/g, ""); // Ki67 is Ki-67
let dictionary;

async function readDictionary() {
  const columns = await (await unpack(document.querySelector("[data-genes]").dataset.genes)).json();
  const lists = Object.fromEntries(Object.entries(columns).map(([name, text]) => [name, text.split("\n")]));
  const { symbols, names, aliases, previous, entrez, ensembl, uniprot } = lists;
  const index = (toKey, ...kinds) => placesBy(symbols.map((_, gene) => kinds.flatMap((kind) => kind[gene].split("|"))), toKey);
  return {
    symbols,
    names,
    fullNames: new Map(symbols.map((symbol, gene) => [symbol, names[gene]])),
    exact: index(keyOf, symbols, entrez, ensembl, uniprot),
    loose: index(looseKey, symbols, aliases, previous),
  };
}

async function readGenes(data) {
  const absent = data.absent.flatMap(([why, names]) => names.split(", ").map((name) => ({ name, why })));
  const renamed = data.renamed.split(", ").map((pair) => pair.split(" = "));
  return {
    ...data,
    effect: data.effect.split(" "),
    fdr: data.fdr.split(" "),
    places: placesBy(data.names.map((name, place) => [name, data.human?.[place] ?? ""]), keyOf),
    absent,
    // A dropped name may carry its modality, as in "TP53:protein".
    absentPlaces: placesBy(absent.map(({ name }) => [name, name.replace(/:[^:]*$/, "")]), keyOf),
    renamed: new Map(renamed.map(([old, gene]) => [keyOf(old), gene])),
    dictionary: data.hasDictionary ? await (dictionary ??= readDictionary()) : null,
  };
}

function geneCard(data, place) {
  const level = (column) => column?.levels[column.codes[place]];
  const name = data.names[place] + (data.modality ? ` (${level(data.modality)})` : "");
  const fullName = data.dictionary?.fullNames.get(data.human?.[place] ?? data.names[place]);
  const way = { h: "higher", l: "lower" }[data.directions[place]];
  const contrast = data.contrast ? ` (${level(data.contrast)})` : "";
  const finding = way
    ? `It is ${way} ${data.hasClassGenes ? `in "${level(data.contrast)}" than in the rest` : data.direction + contrast}.`
    : `It was not shown to go with the outcome, as ${data.unconfirmed}, so any trend in the plot may be chance.`;
  const statistics =
    `It ranks ${(place + 1).toLocaleString("en")} of ${data.names.length.toLocaleString("en")}. ` +
    `${data.measure} ${Number(data.effect[place])}${way ? "" : contrast}, false discovery rate ${data.fdr[place]}, ` +
    `stability ${data.stability[place]}%.${data.signature.includes(data.names[place]) ? " It is in the signature." : ""}`;
  return card(name, fullName, element("p", finding), element("p", statistics, "quiet"), genePlot(data, place, name));
}

// What the matrix had under exactly this name.
function measured(data, name) {
  const absent = (data.absentPlaces.get(keyOf(name)) ?? []).map((place) => data.absent[place]);
  return [
    ...(data.places.get(keyOf(name)) ?? []).map((place) => geneCard(data, place)),
    ...absent.map((feature) => element("p", `${feature.name} ${feature.why}.`)),
  ];
}

// The approved symbols that an ID, a former symbol or an alias may stand for.
function symbolsOf({ dictionary: genes, renamed }, name) {
  if (renamed.has(keyOf(name))) return [renamed.get(keyOf(name))];
  const key = keyOf(name).replace(/^(ENS[A-Z]+\d+)\.\d+$/, "$1");
  const symbols = (genes?.exact.get(key) ?? genes?.loose.get(looseKey(name)) ?? []).map((gene) => genes.symbols[gene]);
  return symbols.filter((symbol, at) => symbols.findIndex((other) => keyOf(other) === keyOf(symbol)) === at);
}

function answerGene(data, name) {
  const found = measured(data, name);
  if (found.length) return found;
  const symbols = symbolsOf(data, name);
  const answers = symbols.flatMap((symbol) => {
    const cards = measured(data, symbol);
    const fullName = data.dictionary?.fullNames.get(symbol);
    const absence = `${symbol}${fullName ? ` (${fullName})` : ""} is a known gene, but was not measured${data.unless}.`;
    return cards.length ? cards : [element("p", absence)];
  });
  if (!symbols.some((symbol) => keyOf(symbol) !== keyOf(name))) return answers;
  const meaning = `${name} ${symbols.length > 1 ? "may stand" : "stands"} for ${symbols.join(" or ")}.`;
  if (answers.length > 1 || !answers[0].matches(".card")) return [element("p", meaning), ...answers];
  answers[0].firstChild.append(element("span", ` (${meaning.slice(0, -1)})`, "quiet"));
  return answers;
}

function unknownGene(data, name) {
  const key = keyOf(name);
  const isAlike = (other) => keyOf(other).startsWith(key) || data.dictionary?.fullNames.get(other)?.toUpperCase().includes(key);
  const alike = [...new Set(data.names.filter(isAlike))].slice(0, MAX_SUGGESTED);
  const absence = data.dictionary
    ? "is no known symbol, alias or ID of a gene, and no name in the matrix. Check its spelling"
    : `is not in the matrix under that name${data.unless}`;
  return `${name} ${absence}.${alike.length ? ` Did you mean ${alike.join(", ")}?` : ""}`;
}
