// All that the trader holds or watches, and where the holdings were read from.

import { hrefTo } from "../../core/address.js";
import { post, remove, withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted, moment, number, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { button, command } from "../../ui/buttons.js";
import { card, disclosure, lines, outsideLink, profit, stats, when } from "../../ui/parts.js";
import { startDuel } from "../markets/order.js";
import { entry } from "./my-markets/entry.js";
import { howYouAreTold } from "./my-markets/guard.js";
import { held } from "./my-markets/holding.js";
import { news } from "./my-markets/news.js";
import { risks } from "./my-markets/risks.js";
import { heldAndWatched, stopWatching, watched } from "./my-markets/watched.js";

const QUIET = { class: "quiet small" };
const SHOWN = 50;

let isWhole = false;
/** The source whose removal awaits confirmation. @type {string | null} */
let toConfirm = null;

/** @param {string} [marketId] The one to list first, such as an alert's. */
export function myMarkets(marketId) {
  /** @type {Resource<Api.HoldingsReport>} */
  const report = watch("/api/holdings", 5000);
  return when(report, (found) => [
    news(
      found.news.filter(({ market_id }) => market_id === marketId),
      "Alerts on this market",
    ),
    money(found),
    (found.holdings.length > 0 || found.watches.length > 0) && list(found, marketId),
    entry(),
    card({ title: "How your markets are guarded" }, howYouAreTold()),
    news(
      found.news.filter(({ market_id }) => market_id !== marketId),
      "Recent alerts",
    ),
    risks(found.exposure),
    found.sources.length > 0 && sources(found),
  ]);
}

/** @param {Api.HoldingsReport} report */
function money({ totals, day_change_usd }) {
  return (
    totals.count > 0 &&
    card(
      { title: "Your money", note: "Valued at what selling would bring." },
      stats(
        ["Worth", usd(totals.worth_usd), `${counted(totals.count, "holding")} in real money`],
        ["Last day", profit(day_change_usd), "from changes in price"],
        ["Profit", profit(totals.profit_usd), "where the cost is known"],
      ),
    )
  );
}

/** @param {Api.HoldingsReport} report @param {string} [first] */
function list({ holdings, watches, sources }, first) {
  const refresh = command("Refresh", () => post("/api/holdings/refresh"), QUIET);
  const followed = new Set(sources.filter((each) => each.account).map((each) => each.name));
  /** @param {Api.HoldingLine | Api.WatchLine} line */
  function row(line) {
    if ("job_id" in line) return watched(line);
    const own = watches.filter(({ market_id }) => market_id === line.market_id);
    return held(line, outsideLink(line.url, line.question), duelActions(line), [
      !followed.has(line.source) && removal(line),
      own.map(stopWatching),
    ]);
  }
  const every = heldAndWatched(holdings, watches);
  every.sort((a, b) => Number(b.market_id === first) - Number(a.market_id === first));
  const rest = isWhole ? 0 : Math.max(every.length - SHOWN, 0);
  return card(
    {
      title: "Held and watched",
      note: "A duel is one debate about a market. Run one for an answer on a holding.",
      aside: sources.length > 0 && h("div", null, refresh),
    },
    h("ul.feed", null, every.slice(0, every.length - rest).map(row)),
    rest > 0 &&
      h(
        "p",
        null,
        button(`Show ${number(rest)} more`, () => (isWhole = true), QUIET),
      ),
  );
}

/** @param {Api.HoldingLine} line */
function duelActions({ key, market_id, status, advice, running_duel_id }) {
  const run = () => startDuel({ market_id, unless_running: true });
  const isDue = status === "open" && !running_duel_id && (!advice || advice.is_outdated);
  return (
    (isDue || advice || running_duel_id) && [
      isDue && command("Run a duel", run, { key, class: "small" }),
      advice && h("a", { href: hrefTo("duels", advice.duel_id) }, "Read the verdict"),
      running_duel_id && h("a", { href: hrefTo("duels", running_duel_id) }, "A duel is running"),
    ]
  );
}

/** @param {Api.HoldingLine} line */
function removal({ key, market_id, side, source }) {
  const forget = () => remove(withQuery("/api/holdings", { market_id, side, source }));
  return command("Remove", forget, { key, class: "small" });
}

/** @param {Api.HoldingsReport} report */
function sources({ sources, holdings, later_prices }) {
  const row = (/** @type {Api.HoldingSource} */ { name, account, read_at, trouble, skipped }) =>
    h(
      "li",
      { key: name },
      h("p.prose.quoted", null, name),
      h(
        "div.row",
        null,
        h("span.note.grow", null, `${account ? "Followed; last read" : "Read"} ${moment(read_at)}`),
        button(account ? "Stop following" : "Remove all", () => (toConfirm = name), {
          ...QUIET,
          "aria-expanded": toConfirm === name,
        }),
      ),
      toConfirm === name &&
        confirmation(name, holdings.filter(({ source }) => source === name).length),
      later_prices.map(
        ({ id, sentence }) =>
          id === name &&
          disclosure("Did the price follow your purchases?", h("p.prose", null, sentence)),
      ),
      trouble && h("p.problem", null, trouble),
      skipped.length > 0 && disclosure(`Skipped (${skipped.length})`, lines(skipped)),
    );
  return card({ title: "Wallets and files" }, h("ul.feed", null, sources.map(row)));
}

/** @param {string} source @param {number} count */
function confirmation(source, count) {
  const close = () => (toConfirm = null);
  const forget = () => remove(withQuery("/api/holdings", { source })).then(close);
  return h(
    "div.row",
    { role: "alert" },
    h("strong.grow", null, `Remove this source and its ${counted(count, "holding")}?`),
    button("Keep", close, { class: "small" }),
    command("Yes, remove", forget, { key: source, class: "small" }),
  );
}
