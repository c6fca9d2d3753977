// What the trader really holds, and where that was read from.

import { hrefTo } from "../../core/address.js";
import { post, remove, withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted, moment, number, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { command } from "../../ui/buttons.js";
import {
  card,
  disclosure,
  empty,
  lines,
  outsideLink,
  profit,
  stats,
  when,
} from "../../ui/parts.js";
import { startDuel } from "../duels/order.js";
import { entry } from "./entry.js";
import { held } from "./held.js";

const QUIET = { class: "quiet small" };

export function holdings() {
  /** @type {Resource<Api.HoldingsReport>} */
  const report = watch("/api/holdings", 5000);
  return when(report, (found) => [
    list(found),
    entry(),
    found.sources.length > 0 && sources(found),
  ]);
}

/** @param {Api.HoldingsReport} report */
function list({ holdings, sources, totals }) {
  const refresh = command("Refresh", () => post("/api/holdings/refresh"), { class: "small" });
  const followed = new Set(sources.filter((each) => each.account).map((each) => each.name));
  const toSell = holdings.filter((line) => line.advice?.action === "sell").length;
  const row = (/** @type {Api.HoldingLine} */ line) =>
    held(line, outsideLink(line.url, line.question), actions(line, followed.has(line.source)));
  return card(
    {
      title: "Your holdings",
      note: "Valued at what selling would bring. Oddsmesh only reads them, and never trades.",
      aside: sources.length > 0 && refresh,
    },
    totals.count > 0 &&
      stats(
        ["Worth", usd(totals.worth_usd), `${counted(totals.count, "holding")} in real money`],
        ["Profit", profit(totals.profit_usd), "where the cost is known"],
        ["Advised to sell", number(toSell)],
      ),
    holdings.length
      ? h("ul.feed", null, holdings.map(row))
      : empty("Nothing is held", "Add what you hold, and each duel on it says hold, add or sell."),
  );
}

/** @param {Api.HoldingLine} line @param {boolean} isFollowed */
function actions({ key, market_id, side, source, status, advice }, isFollowed) {
  const forget = () => remove(withQuery("/api/holdings", { market_id, side, source }));
  return [
    advice && h("a", { href: hrefTo("duels", advice.duel_id) }, "Its duel"),
    status === "open" &&
      (!advice || advice.is_outdated) &&
      command("Run a duel", () => startDuel({ market_id }), { key, class: "small" }),
    !isFollowed && command("Remove", forget, { key, ...QUIET }),
  ];
}

/** @param {Api.HoldingsReport} report */
function sources({ sources }) {
  const row = (/** @type {Api.HoldingSource} */ { name, account, read_at, trouble, skipped }) =>
    h(
      "li",
      { key: name },
      h("p.prose", null, name),
      h(
        "div.row",
        null,
        h("span.note.grow", null, `${account ? "Followed; last read" : "Read"} ${moment(read_at)}`),
        command(
          account ? "Stop following" : "Remove all",
          () => remove(withQuery("/api/holdings", { source: name })),
          { key: name, ...QUIET },
        ),
      ),
      trouble && h("p.problem", null, trouble),
      skipped.length > 0 && disclosure(`Skipped (${skipped.length})`, lines(skipped)),
    );
  return card({ title: "Sources" }, h("ul.feed", null, sources.map(row)));
}
