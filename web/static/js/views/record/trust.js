import { h } from "../../core/dom.js";
import { number, percent } from "../../core/format.js";
import { badge, card, empty, meter } from "../../ui/parts.js";

/** @param {Overview} overview */
export function trust({ duels, bar }) {
  const models = Object.entries(duels.by_model).flatMap(([name, panel]) =>
    panel.trust ? standing(name, panel.trust, bar) : [],
  );
  const note = `A stake is $0 until a model has ${number(bar.markets)} resolved markets and a z over ${bar.z}.`;
  return card(
    { title: "Progress to proven", note },
    models.length
      ? h("ul.feed", null, models)
      : empty("No model has a resolved market", "Each model earns its own trust, from nothing."),
  );
}

/** @param {string} name @param {Standing} standing @param {Overview["bar"]} bar */
function standing(name, { resolved, z, weight, proven, shortfall }, bar) {
  /** @param {string} label @param {number} share @param {string} reading */
  const gauge = (label, share, reading) =>
    h("li", null, h("span", null, label), meter(share, reading), h("strong", null, reading));
  return h(
    "li",
    { key: name },
    h(
      "div.row.apart",
      null,
      h("strong", null, name),
      proven ? badge("Proven", "good", "check") : badge("Unproven", "warn"),
    ),
    h(
      "ul.outcomes",
      null,
      gauge("Resolved", resolved / bar.markets, `${number(resolved)} / ${number(bar.markets)}`),
      gauge("z", (z ?? 0) / (bar.z || 1), `${number(z, 1)} / ${bar.z}`),
    ),
    h(
      "p.note",
      null,
      shortfall && `Not yet: ${shortfall}. `,
      `Its weight beside the price is ${percent(weight)}.`,
    ),
  );
}
