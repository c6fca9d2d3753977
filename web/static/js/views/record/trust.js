import { h } from "../../core/dom.js";
import { counted, number, percent, usd } from "../../core/format.js";
import { axisOver, lineChart } from "../../ui/chart.js";
import { stats } from "../../ui/parts.js";

/** @import { Axis } from "../../ui/chart.js" */

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact" });
const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/** @param {string} name @param {Api.Standing} standing */
export function progress(name, { wealth, peak, weight, curve, bar, bar_note, ...events }) {
  const overdue = events.overdue ? `; ${number(events.overdue)} overdue` : "";
  return [
    stats(
      ["$1 has become", wealthInDollars(wealth), `its peak is ${wealthInDollars(peak)}`],
      ["Counted", number(events.counted), `events past their end${overdue}`],
      ["Decided early", number(events.waiting), "they count at their end date"],
      ["No result yet", number(events.open), "events"],
    ),
    curve.length > 0 && wealthChart(name, curve, bar),
    h(
      "p.note",
      null,
      `It is proven once $1, bet on each forecast at a price that could be paid, reaches ${usd(bar.wealth, 0)} over at least ${counted(bar.markets, "independent event")}. Markets in play money are not counted. `,
      bar_note ?? `Its weight beside the price is ${percent(weight)}.`,
    ),
  ];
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
        name: `The goal, ${usd(bar.wealth, 0)}`,
        tone: "price",
        line: "dashed",
        points: [
          [0, goal],
          [x.most, goal],
        ],
      },
      { name: "What $1 has become", tone: "judge", points },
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
    const raised = [...String(power)].map((digit) => RAISED[Number(digit)] ?? "⁻").join("");
    if (power < -2 || power > 14) return `$10${raised}`;
    return power < 0 ? usd(10 ** power) : `$${COMPACT.format(10 ** power)}`;
  }
  return { least, most, ticks: ticks.map((power) => [power, text(power)]) };
}

/** Rounded down, so that it never reads as reaching a bar that it has not. @param {number} wealth */
export const wealthInDollars = (wealth) =>
  wealth < 1e9 ? usd(Math.floor(wealth * 100 + 1e-9) / 100) : "over $1 billion";
