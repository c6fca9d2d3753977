// The four layers of the score: in one figure, and a card each.

import { h } from "../../../core/dom.js";
import { inWords, number, signed } from "../../../core/format.js";
import { legendEntry } from "../../../ui/chart.js";
import { card, meter } from "../../../ui/parts.js";

const RADIUS = 100;
/** @type {{ layer: Layer, asks: string, toward: Point }[]} */
const LAYERS = [
  { layer: "outcome", asks: "Did each ball fall in the hole foreseen?", toward: [0, -1] },
  { layer: "value", asks: "Did each return what was foreseen?", toward: [1, 0] },
  { layer: "game", asks: "Were the game's length, total and our profit right?", toward: [0, 1] },
  {
    layer: "temporal",
    asks: "Was the moment right, and did later forecasts improve?",
    toward: [-1, 0],
  },
];

/** @param {Means} means @param {Layer} layer */
const outOf100 = ({ layers }, layer) => (layers[layer] === null ? null : 100 * layers[layer]);

/** @param {string} look @param {(layer: Layer) => number | null} score */
function diamond(look, score) {
  const corners = LAYERS.map(({ layer, toward }) =>
    toward.map((unit) => (unit * RADIUS * (score(layer) ?? 0)) / 100).join(),
  );
  return h("polygon", { class: look, points: corners.join(" ") });
}

/** @param {Means} means @param {Record<Layer, Api.Lift> | null} lifts */
export function lens(means, lifts) {
  const score = (/** @type {Layer} */ layer) =>
    lifts ? lifts[layer].currentScorePct : outOf100(means, layer);
  const readings = LAYERS.map(({ layer }) => `${layer} ${number(score(layer), 1)}`).join(", ");
  const spokes = LAYERS.map(({ layer, toward: [x, y] }) => {
    const at = { x: x * (RADIUS + 42), y: y * (RADIUS + 22) - 4 };
    return [
      h("line.ring", { x2: x * RADIUS, y2: y * RADIUS }),
      h("text", at, inWords(layer)),
      h("text.reading", { ...at, dy: 16 }, number(score(layer), 1)),
    ];
  });
  return card(
    {
      title: "The score by part",
      note: "Each runs from 0 at the centre to 100 at the edge. Collider calls this the intuition lens.",
    },
    h(
      "svg.lens",
      { viewBox: "-180 -142 360 284", role: "img", "aria-label": `The four layers: ${readings}` },
      [25, 50, 75, 100].map((level) => diamond("ring", () => level)),
      spokes,
      diamond("now", score),
      lifts && diamond("then", (layer) => lifts[layer].baselineScorePct),
    ),
    lifts &&
      h(
        "ul.legend",
        null,
        legendEntry({ name: "Now", tone: "judge" }),
        legendEntry({
          name: "Starting score, on its first throws",
          tone: "gold",
          line: "dashed",
        }),
      ),
  );
}

/** @param {Means} means @param {Record<Layer, Api.Lift>} lifts @param {boolean} isRaw */
export function layerCards(means, lifts, isRaw) {
  const cards = LAYERS.map(({ layer, asks }) => {
    const { liftPct, baselineScorePct, currentScorePct } = lifts[layer];
    const score = isRaw ? outOf100(means, layer) : currentScorePct;
    const figure = isRaw ? number(score, 1) : `${signed(liftPct, 1)}%`;
    return card(
      { title: inWords(layer), aside: h("p.figure", null, figure) },
      meter((score ?? 0) / 100, `${number(score, 1)} of 100`),
      h("p.note", null, asks, ` On its first throws it scored ${number(baselineScorePct, 1)}.`),
    );
  });
  return h("div.small-cards", null, cards);
}
