// The way from the blind judges, through the review, to the advice; and what changed since last time.

import { h } from "../../core/dom.js";
import { capitalised, counted, moment, percent } from "../../core/format.js";
import { badge, card, facts, meter } from "../../ui/parts.js";
import { adviceBadge, duelLink, modelName } from "./marks.js";

/** @param {Api.DuelReport} duel */
export function path(duel) {
  const { judges, blind, shown, review } = duel.deliberation;
  if (!blind || duel.baseline) return null;
  const { assessment, advice, framing } = duel;
  // The judges price the bear's outcome only in a head-to-head.
  const side = advice && advice.side.outcome in blind.probabilities ? advice.side : assessment?.yes;
  const outcome = side?.outcome ?? framing.bull_outcome;
  const isPooled = judges.length > 1;
  const price = shown?.prices[outcome]?.price ?? side?.price ?? null;
  return card(
    { title: "From judge to advice", note: `Each figure is the chance of ${outcome}.` },
    h(
      "ol.path",
      null,
      step(
        isPooled ? "Three judges, pooled" : "The judge",
        blind.probabilities[outcome],
        h("p.note", null, "Without sight of the price."),
        isPooled && judges.map((each) => seat(each, outcome)),
        knowledge(blind),
      ),
      step("The market", price, h("p.note", null, trend(shown?.prices[outcome]))),
      review
        ? step("The review", review.probabilities[outcome], h("p.prose", null, review.reasoning))
        : step("The review", null, h("p.note", null, withoutReview(duel))),
      step(
        "The advice",
        null,
        assessment && advice
          ? [
              h("div", null, adviceBadge(advice)),
              h("p.note", null, `${capitalised(assessment.position_reason)}.`),
            ]
          : h("p.note", null, "It follows the review."),
      ),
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

/** @param {Api.JudgeOpinion} judge @param {string} outcome */
const seat = ({ model, probabilities }, outcome) =>
  h("p.note", null, h("strong", null, percent(probabilities[outcome], 1)), ` ${modelName(model)}`);

/** @param {Api.Opinion} opinion */
const knowledge = ({ had_facts, missing_facts }) => [
  h(
    "div",
    null,
    had_facts
      ? badge("Had the facts", "good", "check")
      : badge(had_facts === null ? "Did not claim the facts" : "Lacked the facts", "warn"),
  ),
  missing_facts && h("p.note", null, `Not known: ${missing_facts}`),
];

/** @param {Api.ShownPrice | undefined} shown */
function trend(shown) {
  if (!shown) return "At the verdict.";
  const [first] = shown.history;
  const since = first ? ` It was ${percent(first.price, 1)} on ${moment(first.at)}.` : "";
  return `As the reviewer saw it.${since}`;
}

/** @param {Api.DuelReport} duel */
function withoutReview({ no_review_reason, status }) {
  if (no_review_reason) return `None: ${no_review_reason}.`;
  return status === "running" ? "Under way." : "Not finished.";
}

/** @param {Api.DuelReport} duel */
export function changes({ since_last_duel: last, assessment: now, advice }) {
  if (!last || !now || !advice) return null;
  const fresh = last.new_evidence;
  return card(
    {
      title: "Since the last duel",
      note: [
        duelLink(last.duel_id, moment(last.at)),
        ` · ${last.forecaster} · for ${now.yes.outcome}`,
      ],
    },
    facts([
      ["Forecast", `${percent(last.probability, 1)} → ${percent(now.yes.probability, 1)}`],
      ["Price", `${percent(last.price, 1)} → ${percent(now.yes.price, 1)}`],
      ["Position", `${last.advice.position} → ${advice.position}`],
      [
        "Evidence",
        fresh.length
          ? `${counted(fresh.length, "new item")}: [${fresh.join(", ")}]`
          : "nothing new",
      ],
    ]),
  );
}
