import { h } from "../../core/dom.js";
import { cost, MISSING, number, signed } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { badge, card, when } from "../../ui/parts.js";
import { table } from "../../ui/table.js";

const NOTE =
  "Forecasters are compared on the markets that both forecast. A gain is in Brier score, and its range holds at 95% however often you look. One under 0.005 is not worth paying for.";
const BADGES = {
  earns_its_cost: () => badge("Earns its cost", "good", "check"),
  does_not: () => badge("Not worth it", "bad"),
  too_early: () => badge("Too early"),
};

export function league() {
  /** @type {Resource<Api.League>} */
  const found = watch("/api/league", 10_000);
  return card(
    { title: "League", note: NOTE },
    when(found, ({ sentence, members, pairs, steps, later_prices }) => [
      h("p", null, h("strong", null, sentence)),
      members.length > 0 &&
        table("League members", members, (member) => member.forecaster, [
          ["Forecaster", (member) => member.name, "prose"],
          ["Forecasts", (member) => number(member.forecasts), "number"],
          ["A duel alone", (member) => spentBy(member, member.cost_alone), "number"],
          ["Paid, with shared research", (member) => spentBy(member, member.paid), "number"],
          ["Events", (member) => number(member.against_price?.events ?? 0), "number"],
          ["Gain on the price", (member) => gainOf(member.against_price), "number"],
          ["Later price, in points", (member) => laterOf(later_prices, member), "number"],
        ]),
      members.map(({ name, caveat }) => caveat && h("p.note", null, `${name}: ${caveat}`)),
      pairs.length > 0 &&
        table("Pairs", pairs, (pair) => `${pair.dearer} ${pair.cheaper}`, [
          ["The dearer", (pair) => withCost(members, pair.dearer, pair.dearer_cost), "prose"],
          ["The cheaper", (pair) => withCost(members, pair.cheaper, pair.cheaper_cost), "prose"],
          ["Events", (pair) => number(pair.gain.events), "number"],
          ["The dearer's gain", (pair) => gainOf(pair.gain), "number"],
          ["Verdict", (pair) => verdictOn(pair, members)],
        ]),
      steps.length > 0 &&
        table("Steps", steps, (step) => `${step.forecaster} ${step.step}`, [
          ["Forecaster", (step) => nameOf(members, step.forecaster), "prose"],
          ["Step", (step) => step.step.replace("_", " ")],
          ["A duel", (step) => costOf(step.cost), "number"],
          ["Events", (step) => number(step.gain.events), "number"],
          ["Its gain", (step) => gainOf(step.gain), "number"],
          ["Verdict", (step) => BADGES[step.worth]()],
        ]),
    ]),
  );
}

/** @param {Api.LeagueMember[]} members @param {string} id */
const nameOf = (members, id) => members.find(({ forecaster }) => forecaster === id)?.name;

/** @param {Api.LeagueMember[]} members @param {string} id @param {Api.CostPerDuel} each */
function withCost(members, id, each) {
  const member = members.find(({ forecaster }) => forecaster === id);
  return member?.is_outside ? member.name : `${member?.name}, ${costOf(each)}`;
}

/** @param {Api.LeagueMember} member @param {Api.CostPerDuel} each */
const spentBy = ({ is_outside }, each) => (is_outside ? MISSING : costOf(each));

/** What an outside forecast cost is unknown, so only skill is compared.
 * @param {Api.LeaguePair} pair @param {Api.LeagueMember[]} members */
function verdictOn({ dearer, cheaper, gain, worth }, members) {
  if (!members.some((each) => each.is_outside && [dearer, cheaper].includes(each.forecaster))) {
    return BADGES[worth]();
  }
  const [low = 0, high = 0] = gain.interval ?? [];
  return badge(low > 0 ? "Better" : high < 0 ? "Worse" : "Too early");
}

/** @param {Api.CostPerDuel} each */
function costOf({ usd, unpriced_tokens }) {
  const tokens = `${number(unpriced_tokens)} tokens`;
  if (!unpriced_tokens) return cost(usd);
  return usd ? `${cost(usd)} and ${tokens}` : tokens;
}

/** @param {Api.LaterPrice[]} figures @param {Api.LeagueMember} member */
function laterOf(figures, { forecaster }) {
  const found = figures.find(({ id, play_money }) => id === forecaster && !play_money);
  return found?.points == null ? MISSING : withRange(found.points, found.range, 1);
}

/** @param {Api.Gain | null} gain */
const gainOf = (gain) => (gain ? withRange(gain.mean, gain.interval, 3) : MISSING);

/** @param {number} mean @param {number[] | null} ends @param {number} digits */
function withRange(mean, ends, digits) {
  const range = ends?.map((end) => signed(end, digits)).join(" to ");
  return signed(mean, digits) + (range ? ` (${range})` : "");
}
