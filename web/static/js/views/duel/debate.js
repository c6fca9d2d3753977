// Each side's turns, and the judge's ruling on them.

import { h } from "../../core/dom.js";
import { inWords, percent } from "../../core/format.js";
import { icon } from "../../ui/icons.js";
import { badge, card, disclosure } from "../../ui/parts.js";
import { backed, estimate } from "./chances.js";

export const ROLES = /** @type {const} */ (["bull", "bear"]);
export const SIGNS = /** @type {const} */ ({ bull: "up", bear: "down" });
const MARKS = /** @type {const} */ ({
  supported: ["good", "check"],
  contradicted: ["bad", "cross"],
  unsourced: ["warn", "question"],
});

export const pairOf = (/** @type {number} */ round) => Math.floor(round / 2);
export const pairName = (/** @type {number} */ pair) =>
  pair ? `Rebuttal${pair > 1 ? ` ${pair}` : ""}` : "Opening";

/** @param {Api.DuelReport} duel @param {Role} role */
export const turnsOf = (duel, role) => duel.turns.filter((turn) => turn.role === role);

/** @param {Api.DuelReport} duel */
export const debate = (duel) =>
  card(
    { title: "The debate" },
    h(
      "div.sides",
      null,
      ROLES.map((role) => side(duel, role)),
    ),
    duel.verdict && ruling(duel.verdict),
  );

/** @param {Api.DuelReport} duel @param {Role} role */
function side(duel, role) {
  const turns = turnsOf(duel, role);
  const isThinking =
    duel.status === "running" && duel.steps.some(({ waiting_for }) => waiting_for.includes(role));
  return h(
    "div.side",
    { class: role },
    h("h3", null, icon(SIGNS[role]), `The ${role} argues for ${backed(duel, role)}`),
    h(
      "ol.feed",
      null,
      turns.map((turn) => spoken(duel, turn)),
    ),
    isThinking
      ? h("p.thinking", null, "Thinking")
      : !turns.length && h("p.note", null, "It has not spoken."),
  );
}

/** @param {Api.DuelReport} duel @param {Api.TurnRecord} turn */
function spoken(duel, turn) {
  const { round, confidence, message_to_peer, reasoning } = turn;
  return h(
    "li",
    { key: round },
    h("p.note", null, h("strong", null, pairName(pairOf(round))), ` · puts ${stance(duel, turn)}`),
    h("p.prose.quoted", null, message_to_peer),
    duel.claims.filter((claim) => claim.round === round).map(checked),
    disclosure(
      "Its private reasoning",
      h("p.prose.muted", null, reasoning),
      h("p.note", null, `Its confidence in its figure is ${percent(confidence)}.`),
    ),
  );
}

/** Its own side's chance, and then the page's if that is another. @param {Api.DuelReport} duel @param {Api.TurnRecord} turn */
function stance(duel, turn) {
  const { outcome, chance } = estimate(duel, turn);
  const own = backed(duel, turn.role);
  const isTheRest = turn.role === "bear" && duel.framing.mode !== "head-to-head";
  const ownChance = isTheRest ? 1 - turn.probability : turn.probability;
  const shown = `${outcome} at ${percent(chance)}`;
  return own === outcome ? shown : `${own} at ${percent(ownChance)}, so ${shown}`;
}

/** @param {Api.VerdictRecord} verdict */
const ruling = ({ winner, reasoning }) =>
  h(
    "blockquote.ruling",
    null,
    h("h3", null, `The judge: ${winner === "inconclusive" ? "neither side" : `the ${winner}`} won`),
    h("p.prose", null, reasoning),
  );

/** @param {Api.Claim} claim */
function checked({ mark, text, why, evidence }) {
  const [tone, sign] = MARKS[mark];
  const cited = evidence.map((number) => `[${number}]`).join(" ");
  return h(
    "div.claim",
    null,
    badge(inWords(mark), tone, sign),
    h("span.note.quoted", null, h("q", null, text), ` ${why} ${cited}`),
  );
}
