import { hrefTo } from "../core/address.js";
import { withQuery } from "../core/api.js";
import { h } from "../core/dom.js";
import { watch } from "../core/poll.js";
import { disclosure, empty, notice, pageHead, tabs, when } from "../ui/parts.js";
import { chooser } from "./record/chooser.js";
import { detail } from "./record/detail.js";
import { latestForecasts } from "./record/latest.js";
import { logAudit } from "./record/log-audit.js";
import { summaryCard } from "./record/summary.js";

const EVERY_MS = 10_000;

/** @param {string} [place] @param {string[]} id Its slashes may have been typed as they are. */
export function view(place = "", ...id) {
  const isAudit = place === "audit";
  return [
    pageHead("Record", "Whom to trust, by signed forecasts and their results."),
    tabs("Record", [
      ["Forecasters", hrefTo("record"), !isAudit],
      ["Audit a log", hrefTo("record", "audit"), isAudit],
    ]),
    h("div.stack", { key: isAudit ? "audit" : "own" }, isAudit ? logAudit() : own(id.join("/"))),
  ];
}

/** @param {string} id */
function own(id) {
  /** @type {Resource<Api.Overview>} */
  const record = watch("/api/record", EVERY_MS);
  return when(record, (overview) => {
    const { summaries } = overview;
    const asked = summaries.find(({ forecaster }) => forecaster === id);
    const chosen = asked ?? summaries[0];
    if (!chosen) return nothingYet();
    return [
      id && !asked && notice("warn", "No forecaster on the record has the name in this address."),
      summaries.length > 1 && chooser(summaries, chosen),
      summaryCard(chosen),
      behind(chosen, overview),
    ];
  });
}

/** @param {Api.ForecasterSummary} chosen @param {Api.Overview} overview */
function behind({ forecaster }, overview) {
  /** @type {Resource<Api.ForecasterRecord>} */
  const record = watch(withQuery("/api/record/forecaster", { id: forecaster }), EVERY_MS);
  return when(record, (found) => [
    found.stamps.warning && notice("warn", found.stamps.warning),
    found.stamps.remedy && disclosure("How to have them dated", h("p", null, found.stamps.remedy)),
    latestForecasts(found),
    detail(found, overview),
  ]);
}

const nothingYet = () =>
  h(
    "section.card",
    null,
    empty(
      "No forecast yet",
      "Debate a market, or give your own chance on one. As results come in, this page says " +
        "whether each forecaster (a model, a formula, a bot or you) is any good.",
      h(
        "div.row.centred",
        null,
        h("a.button.primary", { href: hrefTo("markets") }, "Find a market"),
        h("a.button", { href: hrefTo("record", "audit") }, "Score a log of past forecasts"),
      ),
    ),
  );
