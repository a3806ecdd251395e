"use strict";
// What every report's scripts share: its data, and ways to add elements, format cells and save files.
// page.py joins the scripts into one, so each can use what an earlier one declares.

const find = (selector) => document.querySelector(selector);
const data = JSON.parse(find("#data").textContent);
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

// Downloads a figure as "svg", or as "png" at 300 dpi and at most 8,000 pixels a side.
async function saveFigure(figure, format) {
  const svg = new Blob([svgContents(figure)], { type: "image/svg+xml" });
  const fileName = `${figure.dataset.name}.${format}`;
  if (format === "svg") return download(svg, fileName);
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  await image.decode();
  const scale = Math.min(300 / 96, 8000 / Math.max(image.width, image.height));
  const canvas = document.createElement("canvas");
  canvas.width = scale * image.width;
  canvas.height = scale * image.height;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((png) => download(png, fileName));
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
  add(svg, "text", { x: 4, y: 16, "font-size": 15, "font-weight": "bold" }, shorten(title, 50));
  lines.forEach((line, index) => add(svg, "text", { x: 4, y: 33 + 15 * index }, line));
  find("#picked").dataset.name = title;
  find("#picked h3").textContent = title;
  return add(svg, "g", { transform: `translate(0 ${textHeight})` });
}

for (const button of document.querySelectorAll("figure button[data-kind]")) {
  button.onclick = () => saveFigure(button.closest("figure"), button.dataset.kind);
}
find("#copy-methods")?.addEventListener("click", () => copyToClipboard(find("#methods").textContent, "the methods"));
