// The chance of the answer's outcome: each side's turn by turn, and the verdict's, against the price.

import { h } from "../../core/dom.js";
import { inWords, percent } from "../../core/format.js";
import { CHANCES, lineChart } from "../../ui/chart.js";
import { meter } from "../../ui/parts.js";
import { backed, estimate, restated, subjectChance, subjectOf } from "./chances.js";
import { pairName, pairOf, ROLES, SIGNS, turnsOf } from "./debate.js";

/** @import { Series } from "../../ui/chart.js" */
/** @typedef {{ name: string, chance: number, tone: string }} Level */

/** As many rounds as can be labelled on a phone, beside the verdict. */
const MOST_LABELLED = 3;

/** @param {Api.DuelReport} duel */
export function chanceChart(duel) {
  const { advice, framing } = duel;
  const subject = subjectOf(duel);
  const prices = duel.market.outcomes.flatMap(({ name, price }) =>
    price === null ? [] : [[name, price]],
  );
  const price = advice ? advice.side.price : subjectChance(duel, Object.fromEntries(prices));
  const mine = duel.mine === null ? null : restated(duel, backed(duel, "bull"), duel.mine);
  /** @type {Level[]} */
  const levels = [
    ...(typeof price === "number" ? [{ name: "Price", chance: price, tone: "price" }] : []),
    ...(mine?.outcome === subject ? [{ name: "You", chance: mine.chance, tone: "gold" }] : []),
  ];
  const wasDebated = !framing.event || framing.event.debated === framing.bull_outcome;
  const title = `The chance of ${subject}`;
  return h(
    "div.chance-chart",
    null,
    h("h3", null, title),
    advice && !wasDebated
      ? bars([{ name: "Verdict", chance: belief(advice), tone: "judge" }, ...levels])
      : turnByTurn(duel, title, levels),
  );
}

/** The chance that the answer's sentence gives. @param {Api.VerdictAnswer} answer */
const belief = ({ proven, side }) => (proven ? side.fair_probability : null) ?? side.probability;

/** @param {Level} level */
const named = ({ name, chance }) => `${name} ${percent(chance)}`;

/** @param {Level[]} levels */
const bars = (levels) =>
  h(
    "ul.chance-bars",
    null,
    levels.map((each) => h("li", null, named(each), meter(each.chance, named(each), each.tone))),
  );

/** @param {Api.DuelReport} duel @param {string} title @param {Level[]} levels */
function turnByTurn(duel, title, levels) {
  const pairs = Math.ceil(duel.planned_turns / 2);
  const stride = Math.ceil(pairs / MOST_LABELLED);
  const end = pairs - 1 + stride;
  const [left, right] = [-0.35 * stride, end + 0.35 * stride];
  /** @type {Series[]} */
  const sides = ROLES.map((role) => ({
    name: inWords(role),
    tone: role,
    marker: SIGNS[role],
    points: turnsOf(duel, role).flatMap((turn) => {
      const { outcome, chance } = estimate(duel, turn);
      return outcome === subjectOf(duel) ? [[pairOf(turn.round), chance, percent(chance)]] : [];
    }),
  }));
  const series = sides.filter(({ points }) => points.length > 0);
  if (duel.advice) {
    const chance = belief(duel.advice);
    const name = `Verdict ${percent(chance)}`;
    series.push({
      name,
      tone: "judge",
      marker: "diamond",
      line: "none",
      points: [[end, chance, name]],
    });
  }
  /** @type {Series[]} */
  const rules = levels.map((level) => ({
    name: named(level),
    tone: level.tone,
    line: "dashed",
    points: [left, right].map((x) => [x, level.chance]),
  }));
  /** @type {[number, string][]} */
  const ticks = Array.from({ length: Math.ceil(pairs / stride) }, (_, tick) => [
    tick * stride,
    pairs < MOST_LABELLED ? pairName(tick) : `${tick ? "" : "Round "}${tick * stride + 1}`,
  ]);
  return lineChart({
    label: `${title}, turn by turn, against the price`,
    class: "low",
    x: { least: left, most: right, ticks: [...ticks, [end, "Verdict"]] },
    y: CHANCES,
    series: [...series, ...rules],
  });
}
