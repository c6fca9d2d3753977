// The newest duels, each with its answer.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { moment } from "../../core/format.js";
import { card } from "../../ui/parts.js";
import { answerBadge, statusBadge } from "../duels/badges.js";

/** @param {Api.DuelLine[]} duels */
export const newVerdicts = (duels) =>
  card(
    {
      title: "New verdicts",
      note: "What the latest duels concluded. A duel is one debate about a market.",
    },
    duels.length ? h("ul.feed", null, duels.map(row)) : h("p.muted", null, "None yet."),
    h("a", { href: hrefTo("markets") }, "Debate a market, or forecast one yourself"),
  );

/** @param {Api.DuelLine} duel */
const row = ({ duel_id, question, advice, status, started_at }) =>
  h(
    "li",
    { key: duel_id },
    h("a.quoted.subject", { href: hrefTo("duels", duel_id) }, question),
    h(
      "div.row.apart",
      null,
      h("div.row", null, advice ? answerBadge(advice) : statusBadge(status)),
      h("span.note", null, moment(started_at)),
    ),
    advice && h("p.note", null, advice.reason),
  );
