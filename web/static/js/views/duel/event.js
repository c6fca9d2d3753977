// A whole event: each outcome's forecast as a bar, against its price.

import { h } from "../../core/dom.js";
import { counted, percent, points } from "../../core/format.js";
import { toneOf } from "../../ui/duel-badges.js";
import { badge, card, meter } from "../../ui/parts.js";
import { table } from "../../ui/table.js";

const KINDS = {
  exclusive: "Only one can happen, so the forecasts add up to 100%.",
  ladder: "Down a ladder, each outcome is at most as likely as the one before.",
  separate: "Several can happen, so the forecasts need not add up to 100%.",
};
const KEY =
  "Forecasts and prices are for Yes. An edge is after costs, on the side named. The verdict is about the best one.";

/** @typedef {{ name: string, chance: number, contract?: Api.Contract }} Row */

/** @param {Api.DuelReport} duel */
export function wholeEvent({ framing: { event }, assessment, advice }) {
  if (!event || !assessment || !advice) return null;
  /** @type {Row[]} */
  const rows = assessment.contracts.map((contract) => ({
    name: contract.yes.outcome,
    chance: contract.yes.probability,
    contract,
  }));
  if (event.leaves_room) {
    const rest = rows.reduce((left, { chance }) => left - chance, 1);
    rows.push({ name: "Any other outcome", chance: Math.max(rest, 0) });
  }
  const unpriced = event.unpriced > 0 && `It leaves out ${counted(event.unpriced, "outcome")}.`;
  return card(
    {
      title: "The whole event",
      class: "whole-event",
      note: [KINDS[event.kind], unpriced, KEY].filter(Boolean).join(" "),
    },
    table("Each outcome's forecast against its price", rows, (row) => rows.indexOf(row), [
      ["Outcome", (row) => outcome(row, event, assessment, advice), "prose"],
      ["Forecast", ({ chance }) => percent(chance, 1), "number"],
      ["Price", ({ contract }) => percent(contract?.yes.price ?? null, 1), "number"],
      ["Forecast, with a line at the price", bar],
      [
        assessment.proven ? "Edge" : "Edge, if right",
        ({ contract }) => contract && edge(contract, assessment),
        "number",
      ],
    ]),
  );
}

/** @param {Row} row @param {Api.WholeEvent} event @param {Api.Assessment} assessment @param {Api.VerdictAnswer} answer */
function outcome({ name, contract }, { kind, ladders }, { yes }, answer) {
  const position = contract?.recommended_position ?? "neutral";
  const side = position.endsWith("YES") ? "Yes" : "No";
  const isPicked = name === yes.outcome;
  const label = answer.action === "buy" && isPicked ? `Buy ${side}` : `Worth a look at ${side}`;
  const ladder = ladders.findIndex((rungs) => rungs.includes(name));
  const place = ladder < 0 ? "in no certain order" : ladders.length > 1 && `ladder ${ladder + 1}`;
  return [
    name,
    position !== "neutral" &&
      answer.action !== "pass" && [" ", badge(label, isPicked ? toneOf(answer) : "plain")],
    kind === "ladder" && place && h("p.note", null, place),
  ];
}

/** @param {Row} row */
function bar({ chance, contract }) {
  const price = contract?.yes.price ?? null;
  const against = price === null ? "" : `, against a price of ${percent(price, 1)}`;
  return h(
    "div.against-price",
    null,
    meter(chance, `${percent(chance, 1)}${against}`),
    price !== null && h("div.tick", { "--share": price }),
  );
}

/** @param {Api.Contract} contract @param {Api.Assessment} assessment */
function edge({ yes, no, untradable_reason }, { proven }) {
  if (untradable_reason) return h("span.note", { title: untradable_reason }, "cannot be traded");
  const [best] = Object.entries({ Yes: yes, No: no })
    .map(([name, side]) => ({ name, lead: leadOf(side, proven) ?? 0 }))
    .filter(({ lead }) => lead > 0);
  return best
    ? [points(best.lead), h("p.note", null, ` on ${best.name}`)]
    : h("span.note", null, "no edge");
}

/** How far the belief that counts is above what a side costs. @param {Api.Side} side @param {boolean} isProven */
const leadOf = ({ probability, fair_probability, price, payable_price }, isProven) =>
  price === null || payable_price === null
    ? null
    : (isProven ? (fair_probability ?? 0) : probability) - payable_price;
