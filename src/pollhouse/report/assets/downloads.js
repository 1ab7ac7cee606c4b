// Exporting a section as a CSV file, a PNG image, or text on the clipboard.

const syntheticNotice = document.querySelector(".notice")?.textContent;
const IMAGE_SCALE = 2;
const IMAGE_MARGIN = 16; // CSS pixels
const OBJECT_URL_LIFETIME_MS = 60_000;
const COPIED_LABEL_DURATION_MS = 1500;

function downloadBlob(blob, nameParts, extension) {
  const prefix = syntheticNotice ? "synthetic-" : "";
  const stem = tokenizeText(nameParts.join(" ")).join("-");
  const link = createElement("a", { href: URL.createObjectURL(blob), download: `${prefix}${stem}.${extension}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), OBJECT_URL_LIFETIME_MS);
}

function escapeCsvValue(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would evaluate text that starts like a formula.
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function buildCsv(rows, fields) {
  const records = [fields, ...rows.map((row) => fields.map((field) => row[field]))];
  const lines = records.map((values) => `${values.map(escapeCsvValue).join(",")}\r\n`);
  // The byte-order mark tells Excel that the file is UTF-8.
  return new Blob(["\ufeff", ...lines], { type: "text/csv" });
}

function wrapText(context, text, maxWidth) {
  const lines = [];
  for (const word of text.split(" ")) {
    const extendedLine = `${lines.at(-1)} ${word}`;
    if (lines.length && context.measureText(extendedLine).width <= maxWidth) lines[lines.length - 1] = extendedLine;
    else lines.push(word);
  }
  return lines;
}

// Build a self-contained PNG: the section's finding, its charts in their page layout, and its note.
async function buildImage(section, vegaViews) {
  const chartsBounds = section.querySelector(".charts").getBoundingClientRect();
  const canvas = createElement("canvas");
  const context = canvas.getContext("2d");
  // Resizing a canvas clears it, so drawing is deferred until the height is known.
  const drawCommands = [];
  let y = IMAGE_MARGIN;

  function addParagraph(text, fontSize, fontFamily, color) {
    const font = `${fontSize}px ${fontFamily}`;
    context.font = font;
    for (const line of wrapText(context, text, chartsBounds.width)) {
      y += 1.35 * fontSize;
      const baseline = y;
      drawCommands.push(() => {
        context.font = font;
        context.fillStyle = color;
        context.fillText(line, IMAGE_MARGIN, baseline);
      });
    }
    y += fontSize;
  }

  async function addChart(vegaView) {
    const bounds = vegaView.container().getBoundingClientRect();
    const left = IMAGE_MARGIN + bounds.left - chartsBounds.left;
    const top = y + bounds.top - chartsBounds.top;
    const image = await vegaView.toCanvas(IMAGE_SCALE);
    drawCommands.push(() => context.drawImage(image, left, top, image.width / IMAGE_SCALE, image.height / IMAGE_SCALE));
  }

  if (syntheticNotice) addParagraph(syntheticNotice, 14, theme.font, "#c4402f");
  addParagraph(section.querySelector(".finding").textContent, 19, "Georgia, serif", "#1d2329");
  for (const vegaView of vegaViews) await addChart(vegaView);
  y += chartsBounds.height;
  addParagraph(section.querySelector("figcaption").textContent, 12, theme.font, "#56606a");
  addParagraph(`pollhouse. ${document.getElementById("refreshed").textContent}`, 12, theme.font, "#56606a");

  canvas.width = IMAGE_SCALE * (chartsBounds.width + 2 * IMAGE_MARGIN);
  canvas.height = IMAGE_SCALE * y;
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(IMAGE_SCALE, IMAGE_SCALE);
  for (const runCommand of drawCommands) runCommand();
  return new Promise((resolve) => canvas.toBlob(resolve));
}

async function copyText(text, button) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // The Clipboard API is unavailable over plain HTTP.
    prompt("Copy this:", text);
    return;
  }
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), COPIED_LABEL_DURATION_MS);
}
