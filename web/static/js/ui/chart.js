// Charts are placed in percentages, so they fit any width while their text keeps its size.

import { h } from "../core/dom.js";

/**
 * @typedef {object} Axis
 * @property {number} least
 * @property {number} most
 * @property {[value: number, text: string][]} ticks
 * @property {string} [title]
 *
 * @typedef {object} Series Each has its own marker or dash, so that none is known by colour alone.
 * @property {string} name
 * @property {string} tone
 * @property {[x: number, y: number, about?: string][]} points
 * @property {"solid" | "dashed" | "none"} [line]
 * @property {keyof typeof MARKERS} [marker]
 */

const MARKERS = {
  dot: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  up: "M0-6 6 4.5H-6z",
  down: "M0 6 6-4.5H-6z",
  diamond: "M0-6.5 6.5 0 0 6.5-6.5 0z",
  square: "M-3.5-3.5h7v7h-7z",
};

/**
 * An axis that holds these values, between round numbers.
 * @param {number[]} values
 * @param {(value: number, places: number) => string} text
 * @returns {Axis}
 */
export function axisOver(values, text) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const rough = (high - low || Math.abs(high) || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((each) => each * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1);
  const places = Math.max(0, -Math.floor(Math.log10(step)));
  const ticks = Array.from({ length: count + 1 }, (_, index) => (first + index) * step);
  return {
    least: first * step,
    most: (first + count) * step,
    ticks: ticks.map((value) => [value, text(value, places)]),
  };
}

/** An axis for a list, labelled at its ends. @param {string[]} labels @returns {Axis} */
export function axisAlong(labels) {
  const last = labels.length - 1;
  return {
    least: last ? 0 : -1,
    most: last || 1,
    ticks: [...new Set([0, last])].map((index) => [index, labels[index] ?? ""]),
  };
}

/** @type {Axis} */
export const CHANCES = {
  least: 0,
  most: 1,
  ticks: [0, 0.25, 0.5, 0.75, 1].map((share) => [share, `${share * 100}%`]),
};

/** @param {Axis} axis @param {number} value */
const along = ({ least, most }, value) => (100 * (value - least)) / (most - least);

/** @param {{ label: string, x: Axis, y: Axis, series: Series[], class?: string }} chart */
export function lineChart({ label, x, y, series, ...props }) {
  const across = (/** @type {number} */ value) => along(x, value).toFixed(2);
  const down = (/** @type {number} */ value) => (100 - along(y, value)).toFixed(2);
  const traces = series.map(({ points, tone, line = "solid" }) => {
    const corners = points.map(([u, v]) => `${across(u)},${down(v)}`).join(" ");
    return line !== "none" && h("polyline.trace", { points: corners, class: `${tone} ${line}` });
  });
  const markers = series.map(({ points, tone, marker }) =>
    points.map(
      ([u, v, about]) =>
        (marker || points.length === 1) &&
        h(
          "svg",
          { x: `${across(u)}%`, y: `${down(v)}%` },
          h("path.marker", { d: MARKERS[marker ?? "dot"], class: tone }, h("title", null, about)),
        ),
    ),
  );
  return h(
    "figure.chart",
    props,
    plot(
      label,
      x,
      y,
      h("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, traces),
      markers,
    ),
    series.length > 1 && h("ul.legend", null, series.map(legendEntry)),
  );
}

/** @param {{ label: string, y: Axis, bars: [name: string, value: number, about: string][] }} chart */
export function barChart({ label, y, bars }) {
  const width = 100 / bars.length;
  const rectangles = bars.map(([, value, about], index) =>
    h(
      "rect.bar",
      {
        x: `${(index + 0.15) * width}%`,
        y: `${100 - along(y, value)}%`,
        width: `${0.7 * width}%`,
        height: `${along(y, value)}%`,
        rx: 2,
      },
      h("title", null, about),
    ),
  );
  return h(
    "figure.chart.low",
    null,
    plot(label, axisAlong(bars.map(([name]) => name)), y, rectangles),
  );
}

/** @param {string} label @param {Axis} x @param {Axis} y @param {Child[]} marks */
function plot(label, x, y, ...marks) {
  const rules = y.ticks.map(([value, text]) => {
    const at = `${100 - along(y, value)}%`;
    return [
      h("line.rule", { x2: "100%", y1: at, y2: at, class: value === 0 ? "zero" : null }),
      h("text", { x: -8, y: at, dy: 4, "text-anchor": "end" }, text),
    ];
  });
  const labels = x.ticks.map(([value, text]) => {
    const at = along(x, value);
    const anchor = at < 1 ? "start" : at > 99 ? "end" : "middle";
    return h("text", { x: `${at}%`, y: "100%", dy: 20, "text-anchor": anchor }, text);
  });
  return [
    y.title && h("div.axis-title", null, y.title),
    h("div.plot", null, h("svg", { role: "img", "aria-label": label }, rules, labels, marks)),
    x.title && h("div.axis-title.across", null, x.title),
  ];
}

/** @param {Omit<Series, "points">} series */
export const legendEntry = ({ name, tone, marker, line = "solid" }) =>
  h(
    "li",
    null,
    h(
      "svg",
      { viewBox: "-12 -7 24 14", "aria-hidden": true },
      line !== "none" && h("path.trace", { d: "M-12 0h24", class: `${tone} ${line}` }),
      marker && h("path.marker", { d: MARKERS[marker], class: tone }),
    ),
    name,
  );
