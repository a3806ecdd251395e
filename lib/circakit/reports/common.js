"use strict";
// Users' text reaches the page only through textContent and attributes, never as markup.
const find = (selector) => document.querySelector(selector);
const data = JSON.parse(find("#data").textContent);
const INK = "#222222";

function add(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function shown(cell) {
  if (typeof cell !== "number") return cell ?? "";
  const size = Math.abs(cell);
  if (size && (size < 1e-3 || size >= 1e7)) return cell.toExponential(1);
  return String(Number.isInteger(cell) ? cell : +cell.toPrecision(size >= 1000 ? 6 : size >= 10 ? 4 : 3));
}

const shortened = (text, most) => (text.length <= most ? text : `${text.slice(0, most - 12)}…${text.slice(-11)}`);

function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob) });
  link.download = name.replace(/[^\p{L}\p{N}.]+/gu, "_");
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

async function copy(text, what) {
  const copied = await navigator.clipboard.writeText(text).then(() => true, () => false);
  find("#said").textContent = copied ? `Copied ${what}.` : "The browser would not copy. Download instead.";
}

// A figure is an <img> of an SVG, or an <svg> that a script has drawn.
async function saveFigure(figure, kind) {
  const drawn = figure.querySelector("svg");
  // Control characters in a name would make the file invalid XML.
  const markup = drawn && new XMLSerializer().serializeToString(drawn).replace(/[\0-\x08\v\f\x0e-\x1f]/g, " ");
  const bytes = drawn ? markup : unpack(figure.querySelector("img").src.split(",")[1], Uint8Array);
  const svg = new Blob([bytes], { type: "image/svg+xml" });
  const name = `${figure.dataset.name}.${kind}`;
  if (kind === "svg") return save(svg, name);
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const scale = Math.min(300 / 96, 8000 / Math.max(image.width, image.height)); // 300 dpi.
  const canvas = Object.assign(document.createElement("canvas"), { width: scale * image.width, height: scale * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((png) => save(png, name));
}

function unpack(text, Kind) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Kind(bytes.buffer);
}

// Starts the picked row's drawing afresh, with its title and the lines under that.
function canvasFor(title, lines, height) {
  const svg = find("#picked svg");
  const top = 28 + 15 * lines.length;
  svg.replaceChildren();
  const size = { width: 440, height: top + height, viewBox: `0 0 440 ${top + height}` };
  for (const [name, value] of Object.entries(size)) svg.setAttribute(name, value);
  svg.setAttribute("aria-label", [title, ...lines].join(". "));
  add(svg, "rect", { width: 440, height: top + height, fill: "white" });
  add(svg, "text", { x: 4, y: 16, "font-size": 15, "font-weight": "bold" }, shortened(title, 50));
  lines.forEach((line, at) => add(svg, "text", { x: 4, y: 33 + 15 * at }, line));
  find("#picked").dataset.name = find("#picked h3").textContent = title;
  return add(svg, "g", { transform: `translate(0 ${top})` });
}

const cellOf = (name, row) => data.columns.find((column) => column.name === name)?.cells[row];

for (const button of document.querySelectorAll("figure button[data-kind]")) {
  button.onclick = () => saveFigure(button.closest("figure"), button.dataset.kind);
}
find("#copy-methods")?.addEventListener("click", () => copy(find("#methods").textContent, "the methods"));
