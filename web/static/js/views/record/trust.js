import { h } from "../../core/dom.js";
import { counted, number, percent, usd } from "../../core/format.js";
import { axisOver, lineChart } from "../../ui/chart.js";
import { badge, card, empty, stats } from "../../ui/parts.js";

/** @import { Axis } from "../../ui/chart.js" */

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact" });
export const STATUS_BADGES = {
  proven: () => badge("Proven", "good", "check"),
  unproven: () => badge("Unproven", "warn"),
  suspended: () => badge("Suspended", "bad"),
};

/** @param {Api.Overview} overview */
export function trust({ duels, bar }) {
  const standings = Object.values(duels.by_model).flatMap((panel) =>
    panel.trust ? standing(panel.name, panel.trust) : [],
  );
  const note = `What $1 would have become, bet on each forecast at a price that could be paid. A model's stake is $0 until that reaches ${usd(bar.wealth, 0)}, over at least ${counted(bar.markets, "independent event")}. Markets in play money are not counted.`;
  return card(
    { title: "Progress to proven", note },
    standings.length
      ? h("ul.feed", null, standings)
      : empty(
          "No model has forecast a tradable market for real money",
          "Each forecaster earns its own trust, from $1.",
        ),
  );
}

/** @param {string} name @param {Api.Standing} standing */
function standing(
  name,
  { status, wealth, peak, weight, shortfall, curve, caveat, bar, bar_note, ...events },
) {
  const overdue = events.overdue ? `; ${number(events.overdue)} overdue` : "";
  return h(
    "li",
    { key: name },
    h("div.row.apart", null, h("strong", null, name), STATUS_BADGES[status]()),
    caveat && h("p.problem", null, caveat),
    stats(
      ["$1 has become", dollars(wealth), `its peak is ${dollars(peak)}`],
      ["Counted", number(events.counted), `events past their end${overdue}`],
      ["Waiting", number(events.waiting), "decided before their end"],
      ["Open", number(events.open), "still undecided"],
    ),
    curve.length > 0 && wealthChart(name, curve, bar),
    h(
      "p.note",
      null,
      shortfall && `${bar_note ? "Not proven" : "No stake"}: ${shortfall}. `,
      bar_note
        ? `Its bar is ${usd(bar.wealth, 0)}. ${bar_note}`
        : `Its weight beside the price is ${percent(weight)}.`,
    ),
  );
}

/** @param {string} name @param {Api.Standing["curve"]} curve @param {Api.Overview["bar"]} bar */
export function wealthChart(name, curve, bar) {
  /** @type {[number, number][]} */
  const points = curve.map(([events = 0, wealth = 1]) => [events, Math.log10(wealth)]);
  const goal = Math.log10(bar.wealth);
  const x = axisOver([0, 4, bar.markets, ...points.map(([events]) => events)], number);
  return lineChart({
    label: `What $1 bet on ${name} has become, against the ${usd(bar.wealth, 0)} to reach`,
    x: { ...x, title: "Events counted" },
    y: tenfolds([goal, ...points.map(([, power]) => power)]),
    series: [
      {
        name: `The bar, ${usd(bar.wealth, 0)}`,
        tone: "price",
        line: "dashed",
        points: [
          [0, goal],
          [x.most, goal],
        ],
      },
      { name: "Wealth", tone: "judge", points },
    ],
  });
}

/** Wealth multiplies, so its axis is in powers of ten. @param {number[]} powers @returns {Axis} */
function tenfolds(powers) {
  const [least, most] = [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))];
  const step = Math.ceil((most - least) / 5);
  const first = Math.ceil(least / step);
  const ticks = Array.from(
    { length: Math.floor(most / step) - first + 1 },
    (_, index) => (first + index) * step,
  );
  /** @param {number} power */
  function text(power) {
    if (power < -2 || power > 14) return `$1e${power}`;
    return power < 0 ? usd(10 ** power) : `$${COMPACT.format(10 ** power)}`;
  }
  return { least, most, ticks: ticks.map((power) => [power, text(power)]) };
}

/** Rounded down, so that it never reads as reaching a bar that it has not. @param {number} wealth */
export const dollars = (wealth) =>
  wealth < 1e9 ? usd(Math.floor(wealth * 100 + 1e-9) / 100) : `$${wealth.toExponential(1)}`;
