import { hrefTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { number } from "../core/format.js";
import { watch } from "../core/poll.js";
import { disclosure, facts, pageHead, stats, tabs, when } from "../ui/parts.js";
import { bets, books } from "./record/books.js";
import { laterPrices } from "./record/later-prices.js";
import { league } from "./record/league.js";
import { logAudit } from "./record/log-audit.js";
import { latestFromOutside } from "./record/outside.js";
import { calibration, forecasters, overTime } from "./record/scores.js";
import { stamps } from "./record/stamps.js";
import { trust } from "./record/trust.js";

const EVERY_MS = 10_000;

export function view(place = "") {
  const isAudit = place === "audit";
  return [
    pageHead(
      "Record",
      "Every forecast is signed before its outcome is known, and scored against the price.",
    ),
    tabs("Record", [
      ["This mesh's record", hrefTo("record"), !isAudit],
      ["Audit a log", hrefTo("record", "audit"), isAudit],
    ]),
    h("div.stack", { key: place }, isAudit ? logAudit() : ownRecord()),
  ];
}

function ownRecord() {
  /** @type {Resource<Api.Overview>} */
  const record = watch("/api/record", EVERY_MS);
  /** @type {Resource<Api.Timeline>} */
  const timeline = watch("/api/record/timeline", EVERY_MS);
  return [
    when(record, (overview) => [
      scoreboard(overview),
      latestFromOutside(overview.latest_from_outside),
      trust(overview),
      laterPrices(overview.later_prices),
      h("div.grid", null, calibration(overview.duels), overTime(overview.duels, timeline)),
      stamps(overview.stamps),
      forecasters(overview.duels),
      books(overview),
    ]),
    league(),
    bets(),
  ];
}

/** @param {Api.Overview} overview */
function scoreboard({ duels, entries, forecasts, unread_markets }) {
  const { name, scores, n } = duels.overall;
  const unread = Object.entries(unread_markets);
  return h(
    "section.card",
    null,
    h("p.sentence", null, duels.sentence),
    stats(
      ["Markets scored", number(n), "each by its first forecast"],
      ["Brier score", number(scores.final?.brier, 3), `${name && `of ${name}; `}lower is better`],
      ["Price's Brier score", number(scores.price?.brier, 3), "on the same markets"],
      ["Awaiting a result", number(forecasts["awaiting a result"] ?? 0), "forecasts"],
      ["Signed entries", number(entries), "in one chain"],
    ),
    unread.length > 0 &&
      disclosure(`Markets that could not be read (${unread.length})`, facts(unread.slice(0, 20))),
  );
}
