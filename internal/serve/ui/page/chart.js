import { el, svg } from "./dom.js";

/** @typedef {{name: string, tone: string, counts: number[]}} Series */

const [height, left, top, bottom, labelWidth] = [210, 36, 10, 26, 64];

/**
 * A stacked bar for each label, drawn to fit whatever width it gets.
 * @param {string[]} labels
 * @param {Series[]} series
 * @param {string} description for those who cannot see it
 * @returns {HTMLElement}
 */
export function stackedBars(labels, series, description) {
  const frame = el("div.chart");
  /** @type {(width: number) => void} */
  const fit = (width) => frame.replaceChildren(svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description }, shapes(labels, series, width)));
  fit(document.body.clientWidth);
  new ResizeObserver(() => frame.clientWidth && fit(frame.clientWidth)).observe(frame);
  return frame;
}

/** @type {(labels: string[], series: Series[], width: number) => SVGElement[]} */
function shapes(labels, series, width) {
  const most = Math.max(1, ...labels.map((_, at) => series.reduce((sum, { counts }) => sum + counts[at], 0)));
  const magnitude = 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  const tick = magnitude * ([1, 2, 5].find((factor) => factor * magnitude * 4 >= most) ?? 10);
  const ticks = Math.ceil(most / tick);
  /** @type {(count: number) => number} */
  const y = (count) => height - bottom - (count / (ticks * tick)) * (height - bottom - top);
  const slot = (width - left) / labels.length;
  const bar = Math.min(slot * 0.72, 56);
  const grid = Array.from({ length: ticks + 1 }, (_, index) => index * tick).flatMap((count) => [
    svg("line", { x1: left, x2: width, y1: y(count), y2: y(count) }),
    svg("text", { x: left - 10, y: y(count) + 4, "text-anchor": "end" }, count),
  ]);
  const every = Math.ceil(labelWidth / slot);
  const columns = labels.flatMap((label, at) => {
    const middle = left + slot * (at + 0.5);
    let below = 0;
    const pieces = series.filter(({ counts }) => counts[at]).map(({ name, tone, counts }) => {
      const floor = y(below);
      below += counts[at];
      return svg("rect", { class: tone, x: middle - bar / 2, y: y(below), width: bar, height: floor - y(below), rx: 3 }, svg("title", {}, `${label}, ${name}: ${counts[at]}`));
    });
    // The last bar, which is today's, always has a label.
    return (labels.length - 1 - at) % every ? pieces : [...pieces, svg("text", { x: Math.min(middle, width - 20), y: height - 6, "text-anchor": "middle" }, label)];
  });
  return [...grid, ...columns];
}
