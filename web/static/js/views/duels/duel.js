// One duel's page, which fills in while it runs.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { day, inWords, moment } from "../../core/format.js";
import { button, command, copy } from "../../ui/buttons.js";
import { icon } from "../../ui/icons.js";
import { badge, card, notice, outsideLink } from "../../ui/parts.js";
import { evidence, specialists } from "./backing.js";
import { debate, probabilities } from "./debate.js";
import { wholeEvent } from "./event.js";
import { formulas } from "./formula.js";
import { statusBadge } from "./marks.js";
import { referenceTo, startDuel } from "./order.js";
import { changes, path } from "./path.js";
import { progress, wire } from "./progress.js";
import { research } from "./research.js";
import { verdict } from "./verdict.js";

/** @param {Api.DuelReport} duel @param {{ isExample: boolean }} options */
export function duelPage(duel, { isExample }) {
  const { market, status } = duel;
  const hasFailed = status === "failed" || status === "cancelled";
  return [
    h(
      "header.stack.tight",
      null,
      h(
        "div.row.apart",
        null,
        h("a.back", { href: hrefTo("duels") }, icon("back"), "Duels"),
        button("Copy link", () => copy(location.href, "the link"), { class: "quiet small" }),
      ),
      h("h1", null, market.question),
      h(
        "div.row",
        null,
        isExample ? badge("Example", "accent") : statusBadge(status),
        badge(inWords(duel.depth)),
        duel.recorded && badge("On the record", "plain", "check"),
        h("span.note", null, particulars(duel, isExample)),
      ),
    ),
    duel.notice && notice(duel.baseline ? "warn" : "plain", duel.notice),
    hasFailed && failure(duel),
    h(
      "div.grid",
      null,
      duel.verdict ? verdict(duel, duel.verdict) : progress(duel),
      probabilities(duel),
    ),
    path(duel),
    changes(duel),
    wholeEvent(duel),
    formulas(duel),
    !duel.turns.length && research(duel),
    h("div.grid", null, debate(duel, "bull"), debate(duel, "bear")),
    evidence(duel),
    duel.turns.length > 0 && research(duel),
    specialists(duel),
    market.rules && card({ title: "Rules" }, h("p.prose.muted", null, market.rules)),
    status === "running" && wire(duel),
  ];
}

/** @param {Api.DuelReport} duel @param {boolean} isExample */
const particulars = ({ market, started_at }, isExample) => [
  !isExample && [
    outsideLink(market.url, inWords(market.venue)),
    ` · started ${moment(started_at)} · `,
  ],
  market.closes_at ? `closes ${day(market.closes_at)}` : "closing date unknown",
  market.play_money && " · play money",
];

/** @param {Api.DuelReport} duel */
function failure({ status, error, market, market_id, framing, depth }) {
  const { mode, bull_outcome, bear_outcome } = framing;
  const order = {
    market_id: referenceTo(market.venue, market_id, market.question),
    depth,
    ...(mode === "head-to-head" && { bull_outcome, bear_outcome }),
    ...(mode === "champion" && { champion_outcome: bull_outcome }),
  };
  return notice(
    "bad",
    h("strong", null, status === "failed" ? "This duel failed. " : "This duel was cancelled. "),
    error,
    market.venue !== "file" &&
      h(
        "p",
        null,
        command("Run it again", () => startDuel(order), { class: "small" }),
      ),
  );
}
