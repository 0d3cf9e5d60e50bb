// Stacked bars. What needs attention is at the bottom, where it shares a baseline, and is never too thin to see.
import { OUTCOMES, rate } from "./words.js";

const STACK = OUTCOMES.toReversed();
const THINNEST = 2;

function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export function peakOf(slots) {
  return Math.max(0, ...slots.map((slot) => OUTCOMES.reduce((total, tone) => total + (slot?.[tone] ?? 0), 0)));
}

/** Each slot has a rate by outcome, or is null. */
export function chart(slots, height) {
  const peak = peakOf(slots);
  const label = `The last two minutes, with a peak of ${rate(peak)} a second`;
  const box = { viewBox: `0 0 ${slots.length} ${height}`, preserveAspectRatio: "none", height };
  const drawing = svg("svg", { ...box, class: "chart", role: "img", "aria-label": label });
  const paths = Object.fromEntries(["idle", ...STACK].map((tone) => [tone, ""]));
  const bar = (x, top, size) => `M${x + 0.12} ${top}h.76v${size}h-.76z`;
  slots.forEach((slot, x) => {
    let top = height;
    if (slot) paths.idle += bar(x, height - 1, 1);
    for (const tone of STACK.filter((tone) => slot?.[tone])) {
      const size = Math.min(top, Math.max(THINNEST, (slot[tone] / peak) * (height - THINNEST)));
      paths[tone] += bar(x, (top -= size), size);
    }
  });
  for (const [tone, d] of Object.entries(paths)) if (d) drawing.append(svg("path", { class: tone, d }));
  drawing.appendChild(svg("title", {})).textContent = label;
  return drawing;
}
