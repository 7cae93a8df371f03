"use strict";

const PNG_SCALE = 300 / 96; // dots an inch on paper, over those of a screen
const wideScreen = matchMedia("(min-width: 1100px)");
const contents = document.querySelector("nav details");

// Undoes `pack` of report/downloads.py. Ask the result for its json() or text().
async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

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

// An interactive figure is saved as the reader has set it.
async function pngOf(figure) {
  const isLive = figure.classList.contains("live");
  const source = figure.querySelector(isLive ? "canvas" : "img");
  if (!isLive) await source.decode();
  const canvas = document.createElement("canvas");
  canvas.width = isLive ? source.width : PNG_SCALE * source.naturalWidth;
  canvas.height = isLive ? source.height : PNG_SCALE * source.naturalHeight;
  const context = canvas.getContext("2d");
  context.fillStyle = "#fff";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(source, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}

async function addressOf(button) {
  const figure = button.closest("figure");
  if (button.dataset.save.endsWith(".svg")) return figure.querySelector("img").src;
  if (figure) return URL.createObjectURL(await pngOf(figure));
  const text = await (await unpack(button.dataset.packed)).text();
  return URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/tab-separated-values" }));
}

async function save(button) {
  const link = document.createElement("a");
  link.href = await addressOf(button);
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
  const target = document.getElementById(decodeURIComponent(address.slice(1)));
  for (let part = target?.closest("details"); part; part = part.parentElement.closest("details")) part.open = true;
  contents.open = wideScreen.matches;
}

function unfoldAll(button) {
  const open = document.body.classList.toggle("whole");
  for (const part of document.querySelectorAll(".section, .statistics")) part.open = open;
  for (const part of open ? document.querySelectorAll(".chapter") : []) part.open = true;
  button.textContent = open ? "Fold all" : "Unfold all";
}

// Marks, in the contents, the last part of the page that has reached the top of the screen.
function markPlace() {
  const links = [...contents.querySelectorAll("a")];
  const current = links.findLast((link) => {
    const part = document.getElementById(decodeURIComponent(link.hash.slice(1)));
    return !part.parentElement.closest("details:not([open])") && part.getBoundingClientRect().top < 120;
  });
  for (const link of links) link.classList.toggle("current", link === current);
}

// A term's meaning is shown beside it, and kept within the screen.
function placeMeaning({ target }) {
  if (!target.matches?.("dfn[data-meaning]")) return;
  const { left, bottom } = target.getBoundingClientRect();
  target.style.setProperty("--left", `${Math.max(8, Math.min(left, innerWidth - 316))}px`);
  target.style.setProperty("--top", `${Math.min(bottom + 4, innerHeight - 80)}px`);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-save]")) save(target);
  else if (target.matches("[data-copy]")) copy(target);
  else if (target.matches("[data-unfold]")) unfoldAll(target);
  else if (target.matches("[data-print]")) print();
  else if (target.closest("th")) sortBy(target.closest("th"));
  else if (target.matches("a")) unfold(target.hash);
});
document.addEventListener("mouseover", placeMeaning);
document.addEventListener("scroll", markPlace, { passive: true });

// Paper gets each experiment's opening and answers. After "Unfold all" it gets the sections too.
window.addEventListener("beforeprint", () => {
  const parts = document.body.classList.contains("whole") ? "main details:not(.unprinted)" : ".chapter";
  const folded = [...document.querySelectorAll(parts)].filter((part) => !part.open);
  for (const part of folded) part.open = true;
  window.addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)), { once: true });
});
window.addEventListener("hashchange", () => unfold(location.hash));
wideScreen.addEventListener("change", () => (contents.open = wideScreen.matches));
unfold(location.hash);
