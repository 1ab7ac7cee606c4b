// The page's single tooltip, which shows a mark's row on tap, on hover or by keyboard.

const tooltip = document.getElementById("tooltip");
const highlight = document.getElementById("highlight");
const HIT_RADIUS = 32; // pixels from a mark within which a pointer selects it
const VIEWPORT_MARGIN = 8; // pixels
const TOOLTIP_OFFSET = 10; // pixels between a mark and its tooltip
const MARK_TYPE_PRIORITY = ["symbol", "rect", "text", "rule"];
const STEPS_BY_KEY = {
  ArrowRight: 1,
  ArrowDown: 1,
  ArrowLeft: -1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};
let tooltipAnchor = null; // { mark, scrollY } while the tooltip is visible

// Vega stores each mark's row on its SVG element. Lines and areas span several rows, so they are excluded.
function findMarks(container) {
  const elements = container.querySelectorAll(".role-mark:not(.mark-line, .mark-area) > *");
  return [...elements].filter((element) => element.__data__?.datum?.formatted);
}

const getRow = (mark) => mark.__data__.datum;
const getRowIndex = (mark) => getRow(mark).row_index;
const getPriority = (mark) => MARK_TYPE_PRIORITY.indexOf(mark.__data__.mark.marktype);

// Return one mark per row, in row order: the first by MARK_TYPE_PRIORITY.
function findPrimaryMarks(container) {
  const marks = findMarks(container);
  marks.sort((left, right) => getRowIndex(left) - getRowIndex(right) || getPriority(left) - getPriority(right));
  return marks.filter((mark, index) => index === 0 || getRowIndex(mark) !== getRowIndex(marks[index - 1]));
}

function measureDistance(mark, { clientX: x, clientY: y }) {
  const { left, right, top, bottom } = mark.getBoundingClientRect();
  const edgeDistance = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
  const centerDistance = Math.hypot((left + right) / 2 - x, (top + bottom) / 2 - y);
  // The distance to the center breaks ties between overlapping marks.
  return edgeDistance + centerDistance / 100;
}

// Return the primary mark of the row nearest to a pointer event, or undefined if none is within HIT_RADIUS.
function findNearestMark(container, event) {
  let nearestRowIndex;
  let minDistance = HIT_RADIUS;
  for (const mark of findMarks(container)) {
    const distance = measureDistance(mark, event);
    if (distance >= minDistance) continue;
    nearestRowIndex = getRowIndex(mark);
    minDistance = distance;
  }
  if (nearestRowIndex === undefined) return undefined;
  return findPrimaryMarks(container).find((mark) => getRowIndex(mark) === nearestRowIndex);
}

function setPixelStyles(element, pixelsByProperty) {
  for (const [property, pixels] of Object.entries(pixelsByProperty)) element.style[property] = `${pixels}px`;
}

// Outline `mark`, and position the tooltip above it, or below it if there is no room.
function positionTooltip(mark) {
  const { left, top, bottom, width, height } = mark.getBoundingClientRect();
  setPixelStyles(highlight, { left: left - 2, top: top - 2, width: width + 4, height: height + 4 });
  const centeredLeft = left + (width - tooltip.offsetWidth) / 2;
  const maxLeft = document.documentElement.clientWidth - tooltip.offsetWidth - VIEWPORT_MARGIN;
  const topIfAbove = top - tooltip.offsetHeight - TOOLTIP_OFFSET;
  const topIfBelow = Math.min(bottom + TOOLTIP_OFFSET, innerHeight - tooltip.offsetHeight - VIEWPORT_MARGIN);
  setPixelStyles(tooltip, {
    left: Math.max(VIEWPORT_MARGIN, Math.min(centeredLeft, maxLeft)),
    top: topIfAbove > VIEWPORT_MARGIN ? topIfAbove : topIfBelow,
  });
}

function hideTooltip() {
  tooltip.hidden = true;
  highlight.hidden = true;
  tooltipAnchor = null;
}

function showTooltip(mark, columns) {
  const { formatted } = getRow(mark);
  const entries = columns
    .filter(({ name }) => formatted[name])
    .flatMap(({ name, heading }) => [createElement("dt", {}, heading), createElement("dd", {}, formatted[name])]);
  tooltip.replaceChildren(createElement("dl", {}, ...entries));
  tooltip.hidden = false;
  highlight.hidden = false;
  tooltipAnchor = { mark, scrollY };
  positionTooltip(mark);
}

function addTooltipListeners(container, columns) {
  function handlePointer(event) {
    const mark = findNearestMark(container, event);
    if (mark) showTooltip(mark, columns);
    else hideTooltip();
  }

  function handleKey(event) {
    const step = STEPS_BY_KEY[event.key];
    const marks = findPrimaryMarks(container);
    if (!step || !marks.length || event.altKey || event.metaKey) return;
    event.preventDefault();
    const requestedIndex = marks.indexOf(tooltipAnchor?.mark) + step;
    const nextMark = marks[Math.max(0, Math.min(requestedIndex, marks.length - 1))];
    nextMark.scrollIntoView({ block: "nearest" });
    showTooltip(nextMark, columns);
  }

  // A touch that scrolls fires pointer events but no click, so only a mouse is tracked by pointer events.
  container.addEventListener("click", handlePointer);
  container.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse") handlePointer(event);
  });
  container.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "mouse") hideTooltip();
  });
  container.addEventListener("blur", hideTooltip);
  container.addEventListener("keydown", handleKey);
}

addEventListener("scroll", () => {
  if (tooltipAnchor && tooltipAnchor.scrollY !== scrollY) hideTooltip();
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") hideTooltip();
});
addEventListener("pointerdown", (event) => {
  if (!event.target.closest(".chart")) hideTooltip();
});
