// The way to a forecast: the blind judges, the market and the review.

import { h } from "../../core/dom.js";
import { moment, percent } from "../../core/format.js";
import { modelName } from "../../ui/duel-badges.js";
import { badge, card, meter } from "../../ui/parts.js";
import { subjectChance, subjectOf } from "./chances.js";

/** @param {Api.DuelReport} duel */
export function deliberation(duel) {
  const { judges, blind, shown, review } = duel.deliberation;
  if (!blind || duel.baseline) return null;
  const { advice, framing } = duel;
  const outcome = subjectOf(duel);
  const chance = (/** @type {Api.Opinion | Api.Review} */ said) =>
    subjectChance(duel, said.probabilities);
  const isPooled = judges.length > 1;
  const seen =
    outcome in blind.probabilities
      ? shown?.prices[outcome]
      : rest(shown?.prices[framing.bull_outcome]);
  const price = seen?.price ?? advice?.side.price ?? null;
  return card(
    { title: "From judge to answer", note: `Each figure is the chance of ${outcome}.` },
    h(
      "ol.path",
      null,
      step(
        isPooled ? "Three judges, pooled" : "The judge",
        chance(blind),
        h(
          "p.note",
          null,
          `Without sight of the price, and ${percent(blind.confidence)} sure of who won.`,
        ),
        isPooled && judges.map((each) => seat(each.model, chance(each))),
        knowledge(blind),
      ),
      step("The market", price, h("p.note", null, trend(seen))),
      review
        ? step("The review", chance(review), h("p.prose", null, review.reasoning))
        : step("The review", null, h("p.note", null, withoutReview(duel))),
    ),
  );
}

/** @param {string} name @param {number | null | undefined} chance @param {Child[]} body */
const step = (name, chance, ...body) =>
  h(
    "li",
    null,
    h("h3", null, name),
    typeof chance === "number" && [
      h("p.figure", null, percent(chance, 1)),
      meter(chance, `${name}: ${percent(chance, 1)}`),
    ],
    body,
  );

/** @param {string} model @param {number | undefined} chance */
const seat = (model, chance) =>
  h("p.note", null, h("strong", null, percent(chance, 1)), ` ${modelName(model)}`);

/** @param {Api.Opinion} opinion */
const knowledge = ({ had_facts }) => [
  h(
    "div",
    null,
    had_facts
      ? badge("Says it had the deciding facts", "good", "check")
      : badge(
          had_facts === null ? "Did not say if it had the facts" : "Says it lacked deciding facts",
          "warn",
        ),
  ),
];

/** The other side's price and history. @param {Api.ShownPrice | undefined} shown */
const rest = (shown) =>
  shown && {
    ...shown,
    price: 1 - shown.price,
    history: shown.history.map(({ at, price }) => ({ at, price: 1 - price })),
  };

/** @param {Api.ShownPrice | undefined} shown */
function trend(shown) {
  if (!shown) return "At the verdict.";
  const [first] = shown.history;
  const since = first ? ` It was ${percent(first.price, 1)} on ${moment(first.at)}.` : "";
  return `The review is a second look at the forecast, with this price in view.${since}`;
}

/** @param {Api.DuelReport} duel */
function withoutReview({ no_review_reason, status }) {
  if (no_review_reason) return `None: ${no_review_reason}.`;
  return status === "running" ? "Under way." : "Not finished.";
}
