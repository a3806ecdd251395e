"use strict";
// What every report's scripts share: its data, and ways to add elements, format cells and save files.
// page.py joins the scripts into one, so each can use what an earlier one declares.

const find = (selector) => document.querySelector(selector);
const data = JSON.parse(find("#data").textContent);
// Fractions keep the TSV's six digits, so that filters and downloads agree with it. A gap is null.
for (const column of data.columns.filter(({ numeric }) => numeric)) {
  const round = (number) => (column.whole ? number : Number(number.toPrecision(6)));
  column.cells = Array.from(unpack(column.cells, Float64Array), (number) => (Number.isNaN(number) ? null : round(number)));
}
const PNG_DPI = 300;
const INK = "#222222";
const DRAWING_WIDTH = 440;

// Appends a new HTML or SVG element to `parent`, and returns it.
// Users' text reaches the page only through textContent and attributes, never as markup.
function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// Returns a cell of the results, or undefined if there is no such column.
function cellOf(columnName, row) {
  return data.columns.find((column) => column.name === columnName)?.cells[row];
}

// Formats a cell for reading, with a few significant digits if it is a number.
function formatCell(cell) {
  if (typeof cell !== "number") return cell ?? "";
  const size = Math.abs(cell);
  if (size === Infinity) return cell > 0 ? "inf" : "-inf";
  if (size !== 0 && (size < 1e-3 || size >= 1e7)) return cell.toExponential(1);
  if (Number.isInteger(cell)) return String(cell);
  const digits = size >= 1000 ? 6 : size >= 10 ? 4 : 3;
  return String(Number(cell.toPrecision(digits)));
}

// Cuts the middle out of a long name, since names tend to differ at the end.
function shorten(text, mostLetters) {
  if (text.length <= mostLetters) return text;
  return `${text.slice(0, mostLetters - 12)}…${text.slice(-11)}`;
}

// Decodes base64, such as that of `pack_numbers` in page.py, into a typed array.
function unpack(base64, ArrayType) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return new ArrayType(bytes.buffer);
}

function download(blob, fileName) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = fileName.replace(/[^\p{L}\p{N}.]+/gu, "_");
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

async function copyToClipboard(text, description) {
  const copied = await navigator.clipboard.writeText(text).then(() => true, () => false);
  find("#notice").textContent = copied ? `Copied ${description}.` : "The browser would not copy. Download instead.";
}

// Returns a figure's SVG. It holds either an <svg> that a script has drawn, or an <img> of one.
function svgContents(figure) {
  const drawing = figure.querySelector("svg");
  if (!drawing) return unpack(figure.querySelector("img").src.split(",")[1], Uint8Array);
  // Control characters in a name would make the file invalid XML.
  return new XMLSerializer().serializeToString(drawing).replace(/[\0-\x08\v\f\x0e-\x1f]/g, " ");
}

// The checksum of a PNG's chunk. A browser has no call for it.
function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

// Adds the pHYs chunk that states a PNG's dpi. Without it, a canvas's picture opens at 72 or 96 dpi.
function withResolution(png, dpi) {
  const chunk = new Uint8Array(21);
  const fields = new DataView(chunk.buffer);
  const pixelsPerMetre = Math.round(dpi / 0.0254);
  fields.setUint32(0, 9); // The length of its data.
  chunk.set(new TextEncoder().encode("pHYs"), 4);
  fields.setUint32(8, pixelsPerMetre);
  fields.setUint32(12, pixelsPerMetre);
  fields.setUint8(16, 1); // The unit is the metre.
  fields.setUint32(17, crc32(chunk.subarray(4, 17)));
  const headerEnd = 33; // The signature and the IHDR chunk, which must come first.
  return new Blob([png.slice(0, headerEnd), chunk, png.slice(headerEnd)], { type: png.type });
}

// Downloads a figure as "svg", or as "png" at 300 dpi and at most 8,000 pixels a side.
async function saveFigure(figure, format) {
  const svg = new Blob([svgContents(figure)], { type: "image/svg+xml" });
  const fileName = `${figure.dataset.name}.${format}`;
  if (format === "svg") return download(svg, fileName);
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  await image.decode();
  const scale = Math.min(PNG_DPI / 96, 8000 / Math.max(image.width, image.height));
  const canvas = document.createElement("canvas");
  canvas.width = scale * image.width;
  canvas.height = scale * image.height;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((png) => download(withResolution(png, 96 * scale), fileName));
}

// Shrinks a drawing's text if it would run past this width.
function fitWidth(text, width = DRAWING_WIDTH - 10) {
  const excess = text.getComputedTextLength() / width;
  if (excess > 1) text.setAttribute("font-size", parseFloat(getComputedStyle(text).fontSize) / excess);
}

// Clears the picked row's drawing, and writes its title and the `lines` of text under that.
// Returns the group to draw in, which lies below the text and is `height` pixels high.
function startDrawing(title, lines, height) {
  const svg = find("#picked svg");
  const textHeight = 28 + 15 * lines.length;
  const totalHeight = textHeight + height;
  svg.replaceChildren();
  svg.setAttribute("width", DRAWING_WIDTH);
  svg.setAttribute("height", totalHeight);
  svg.setAttribute("viewBox", `0 0 ${DRAWING_WIDTH} ${totalHeight}`);
  svg.setAttribute("aria-label", [title, ...lines].join(". "));
  add(svg, "rect", { width: DRAWING_WIDTH, height: totalHeight, fill: "white" });
  fitWidth(add(svg, "text", { x: 4, y: 16, "font-size": 15, "font-weight": "bold" }, shorten(title, 64)));
  lines.forEach((line, index) => fitWidth(add(svg, "text", { x: 4, y: 33 + 15 * index }, line)));
  find("#picked").dataset.name = title;
  find("#picked h3").textContent = title;
  return add(svg, "g", { transform: `translate(0 ${textHeight})` });
}

for (const button of document.querySelectorAll("figure button[data-kind]")) {
  button.onclick = () => saveFigure(button.closest("figure"), button.dataset.kind);
}
find("#copy-methods")?.addEventListener("click", () => copyToClipboard(find("#methods").textContent, "the methods"));
