// Each side's turns, and the chart of where they stood.

import { h } from "../../core/dom.js";
import { inWords, percent, points } from "../../core/format.js";
import { CHANCES, lineChart } from "../../ui/chart.js";
import { icon } from "../../ui/icons.js";
import { badge, card, disclosure } from "../../ui/parts.js";
import { modelName } from "./badges.js";

/** @import { Series } from "../../ui/chart.js" */

const AGREEMENT_GAP = 0.15;
/** As many rounds as can be labelled on a phone, beside the verdict and the review. */
const MOST_LABELLED = 3;
const SIGNS = /** @type {const} */ ({ bull: "up", bear: "down" });
const MARKS = /** @type {const} */ ({
  supported: ["good", "check"],
  contradicted: ["bad", "cross"],
  unsourced: ["warn", "question"],
});

const pairOf = (/** @type {number} */ round) => Math.floor(round / 2);
const pairName = (/** @type {number} */ pair) =>
  pair ? `Rebuttal${pair > 1 ? ` ${pair}` : ""}` : "Opening";

/** @param {Api.DuelReport} duel @param {Role} role */
const turnsOf = (duel, role) => duel.turns.filter((turn) => turn.role === role);

/** A whole event's verdict may be on another outcome than the one debated. @param {Api.DuelReport} duel @param {Role} role */
function backed({ framing }, role) {
  if (!framing.event) return framing[`${role}_outcome`];
  return role === "bull" ? framing.event.debated : `No on ${framing.event.debated}`;
}

/** Only in a head-to-head does the bear estimate its own outcome. @param {Api.DuelReport} duel @param {Role} role */
const estimated = (duel, role) =>
  backed(duel, duel.framing.mode === "head-to-head" ? role : "bull");

/** @param {Api.DuelReport} duel @param {Role} role */
export function debate(duel, role) {
  const turns = turnsOf(duel, role);
  const [first, last] = [turns[0], turns.at(-1)];
  const isThinking =
    duel.status === "running" && duel.steps.some(({ waiting_for }) => waiting_for.includes(role));
  const move =
    first && last && first !== last && `, ${points(last.probability - first.probability)}`;
  return card(
    {
      title: [icon(SIGNS[role]), `${inWords(role)} backs ${backed(duel, role)}`],
      note: modelName(duel.models[role]),
      class: `side ${role}`,
      aside:
        last &&
        h(
          "div.latest",
          null,
          h("p.figure", null, percent(last.probability)),
          h("p.note", null, `on ${estimated(duel, role)}`, move),
        ),
    },
    h(
      "ol.feed",
      null,
      turns.map((turn) => spoken(turn, duel.claims)),
    ),
    isThinking
      ? h("p.thinking", null, "Thinking")
      : !first && h("p.note", null, "It has not spoken."),
  );
}

/** @param {Api.TurnRecord} turn @param {Api.Claim[]} claims */
const spoken = ({ round, probability, confidence, message_to_peer, reasoning }, claims) =>
  h(
    "li",
    { key: round },
    h(
      "p.note",
      null,
      h("strong", null, pairName(pairOf(round))),
      ` · ${percent(probability)} · confidence ${percent(confidence)}`,
    ),
    h("p.prose", null, message_to_peer),
    claims.filter((claim) => claim.round === round).map(checked),
    disclosure("Its private reasoning", h("p.prose.muted", null, reasoning)),
  );

/** @param {Api.Claim} claim */
function checked({ mark, text, why, evidence }) {
  const [tone, sign] = MARKS[mark];
  const cited = evidence.map((number) => `[${number}]`).join(" ");
  return h(
    "div.claim",
    null,
    badge(inWords(mark), tone, sign),
    h("span.note", null, h("q", null, text), ` ${why} ${cited}`),
  );
}

/** @param {Api.DuelReport} duel */
export function probabilities(duel) {
  const pairs = Math.ceil(duel.planned_turns / 2);
  const stages = duel.deliberation.review ? ["Verdict", "Review"] : ["Verdict"];
  const stride = Math.ceil(pairs / MOST_LABELLED);
  const stageAt = (/** @type {number} */ stage) => pairs - 1 + (stage + 1) * stride;
  const [left, right] = [-0.35 * stride, stageAt(stages.length - 1) + 0.35 * stride];
  /** @param {Role} role @returns {Series} */
  const side = (role) => ({
    name: inWords(role),
    tone: role,
    marker: SIGNS[role],
    points: turnsOf(duel, role).map((turn) => [
      pairOf(turn.round),
      turn.probability,
      percent(turn.probability),
    ]),
  });
  /** @param {string} name @param {number | null | undefined} level @param {string} tone @returns {Series[]} */
  const rule = (name, level, tone) =>
    typeof level === "number"
      ? [
          {
            name: `${name} ${percent(level)}`,
            tone,
            line: "dashed",
            points: [
              [left, level],
              [right, level],
            ],
          },
        ]
      : [];
  const { framing, market, assessment } = duel;
  const priceOf = (/** @type {string} */ outcome) =>
    market.outcomes.find(({ name }) => name === outcome)?.price;
  const isHeadToHead = framing.mode === "head-to-head";
  const debated = backed(duel, "bull");
  const judged = assessment?.contracts.find(({ yes }) => yes.outcome === debated) ?? assessment;
  const series = [
    ...rule(
      isHeadToHead ? `Price of ${debated}` : "Price",
      judged?.yes.price ?? priceOf(debated),
      "price",
    ),
    ...(isHeadToHead
      ? rule(
          `Price of ${framing.bear_outcome}`,
          assessment?.no.price ?? priceOf(framing.bear_outcome),
          "bear",
        )
      : []),
    ...rule(isHeadToHead ? `You, for ${debated}` : "You", duel.mine, "gold"),
    side("bull"),
    side("bear"),
  ];
  const { blind, review } = duel.deliberation;
  const ruledOn = (isHeadToHead && duel.advice?.side.outcome) || debated;
  const verdicts = [
    blind?.probabilities[ruledOn] ?? (isHeadToHead ? duel.advice?.side : judged?.yes)?.probability,
    review?.probabilities[ruledOn],
  ];
  if (verdicts[0] !== undefined) {
    series.push({
      name: (review ? "Judge, then reviewer" : "Judge") + (isHeadToHead ? `, for ${ruledOn}` : ""),
      tone: "judge",
      marker: "diamond",
      points: verdicts.flatMap((chance, after) =>
        chance === undefined ? [] : [[stageAt(after), chance, percent(chance)]],
      ),
    });
  }
  /** @type {[number, string][]} */
  const ticks = Array.from({ length: Math.ceil(pairs / stride) }, (_, tick) => [
    tick * stride,
    pairs < MOST_LABELLED ? pairName(tick) : `${tick ? "" : "Round "}${tick * stride + 1}`,
  ]);
  for (const [after, stage] of stages.entries()) ticks.push([stageAt(after), stage]);
  const title = isHeadToHead
    ? "Each side's chance for its own outcome"
    : `The chance of ${debated}`;
  return card(
    { title, note: agreement(duel) },
    lineChart({
      label: `${title}, turn by turn, against the price`,
      class: "fills",
      x: { least: left, most: right, ticks },
      y: CHANCES,
      series,
    }),
  );
}

/** @param {Api.DuelReport} duel */
function agreement(duel) {
  const [bull, bear] = [turnsOf(duel, "bull").at(-1), turnsOf(duel, "bear").at(-1)];
  const isOver = duel.turns.length === duel.planned_turns;
  if (!bull || !bear || !isOver || duel.framing.mode === "head-to-head") return null;
  const gap = Math.round(1000 * Math.abs(bull.probability - bear.probability)) / 1000;
  const mean = (bull.probability + bear.probability) / 2;
  if (gap >= AGREEMENT_GAP) return `The sides ended ${Math.round(100 * gap)} points apart.`;
  return `The sides ended in agreement, near ${percent(mean)}.`;
}
