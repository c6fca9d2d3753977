// The newest duels, each with its answer.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { card } from "../../ui/parts.js";
import { duelRow } from "../markets/history.js";

/** @param {Api.DuelLine[]} duels */
export const newVerdicts = (duels) =>
  card(
    {
      title: "New verdicts",
      note: "What the latest duels concluded. A duel is one debate about a market.",
    },
    duels.length
      ? h(
          "ul.feed",
          null,
          duels.map((duel) => duelRow(duel)),
        )
      : h("p.muted", null, "None yet."),
    h("a", { href: hrefTo("markets") }, "Debate a market, or forecast one yourself"),
  );
