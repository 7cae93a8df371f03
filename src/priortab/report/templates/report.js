"use strict";

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const isMissing = (cell) => cell.classList.contains("missing");
  const compare = heading.classList.contains("number")
    ? (a, b) => a.dataset.value - b.dataset.value
    : (a, b) => a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const cells = [...body.rows].map((row) => row.cells[heading.cellIndex]);
  cells.sort((a, b) => isMissing(a) - isMissing(b) || sign * compare(a, b) || 0);
  body.append(...cells.map((cell) => cell.parentElement));
}

// A spreadsheet runs a cell that starts with =, +, - or @; a leading apostrophe keeps it text.
function field(cell, suffix = "") {
  if (cell.classList.contains("missing")) return "NA";
  if ("value" in cell.dataset) return cell.dataset.value;
  const text = (cell.textContent + suffix).replace(/\s+/g, " ").trim().replace(/^(?='*[=+\-@])/, "'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// A column of means ± standard deviations becomes two columns of numbers.
function lines(table) {
  const deviation = (cell) => "value" in cell.dataset && cell.textContent.split(" ± ")[1]?.replaceAll(",", "");
  const rows = [...table.rows];
  const hasSpread = [...rows[0].cells].map((_, column) => rows.some((row) => deviation(row.cells[column])));
  const fields = (cell, column) => {
    if (!hasSpread[column]) return [field(cell)];
    return [field(cell), cell.tagName === "TH" ? field(cell, " SD") : deviation(cell) || "NA"];
  };
  return rows.map((row) => [...row.cells].flatMap(fields).join("\t") + "\n").join("");
}

function save(button) {
  const table = button.closest("figure, .table").querySelector("table");
  const link = document.createElement("a");
  if (table) {
    link.href = "data:text/tab-separated-values;charset=utf-8," + encodeURIComponent("\ufeff" + lines(table));
  } else {
    link.href = button.closest("figure").querySelector("img").src;
  }
  link.download = button.dataset.save;
  link.click();
}

// Copying a selection also works on a page that is served without HTTPS, and keeps the paragraphs.
function copy(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function unfold(address) {
  const target = document.getElementById(address.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

function unfoldAll(button) {
  const open = button.textContent === "Unfold all";
  for (const part of document.querySelectorAll(".chapter, .section")) part.open = open;
  button.textContent = open ? "Fold all" : "Unfold all";
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-save]")) save(target);
  else if (target.matches("[data-copy]")) copy(target);
  else if (target.matches("[data-unfold]")) unfoldAll(target);
  else if (target.closest("th")) sortBy(target.closest("th"));
  else if (target.matches("a")) unfold(target.hash);
});

// Paper cannot be unfolded, so it gets everything but long lists, and long tables that are not of genes.
window.addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open], .unprinted)")];
  for (const part of folded) part.open = true;
  window.addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)), { once: true });
});
window.addEventListener("hashchange", () => unfold(location.hash));
unfold(location.hash);
