// One duel's page: the answer, the brief and the debate. It fills in while the duel runs.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { inWords, moment } from "../../core/format.js";
import { hasAVenue } from "../../core/venues.js";
import { button, copy } from "../../ui/buttons.js";
import { statusBadge } from "../../ui/duel-badges.js";
import { forecastBox } from "../../ui/forecast-box.js";
import { icon } from "../../ui/icons.js";
import { badge, disclosure, notice, outsideLink } from "../../ui/parts.js";
import { pricesElsewhere } from "../today/my-markets/elsewhere.js";
import { heldHere } from "../today/my-markets/holding.js";
import { calendarDay } from "./brief.js";
import { debate } from "./debate.js";
import { wholeEvent } from "./event.js";
import { progress } from "./progress.js";
import { questions } from "./questions.js";
import { evidence } from "./specialist-notes.js";
import { stopButton, stopped } from "./stop-resume.js";
import { verdict } from "./verdict.js";
import { workings } from "./workings.js";

/** @param {Api.DuelReport} report @param {{ isExample: boolean }} options */
export function duelPage(report, { isExample }) {
  // An answer is stored a moment before its verdict, and is not shown without it.
  const duel = report.verdict ? report : { ...report, advice: null, assessment: null };
  const { market, status, advice } = duel;
  return [
    header(duel, isExample),
    duel.baseline &&
      notice(
        "warn",
        "This is the baseline, no model: it argues from the market's own figures alone. ",
        h("a", { href: hrefTo("system", "settings") }, "Connect a model"),
      ),
    duel.no_research && !advice && notice("warn", duel.no_research),
    (status === "failed" || status === "cancelled") && stopped(duel),
    advice ? verdict(duel, advice) : progress(duel),
    heldHere(duel),
    pricesElsewhere(duel),
    wholeEvent(duel),
    debate(duel),
    evidence(duel),
    !isExample && questions(duel),
    !isExample && !duel.result && hasAVenue(market) && forecastBox(duel.market_id, "duel"),
    h(
      "div.folds",
      { key: duel.duel_id },
      market.rules && disclosure("The market's rules", h("p.prose.quoted", null, market.rules)),
      workings(duel),
    ),
    isExample && h("p.note", null, duel.notice),
  ];
}

/** @param {Api.DuelReport} duel @param {boolean} isExample */
function header(duel, isExample) {
  const { market, status, result } = duel;
  const about = [
    !isExample && outsideLink(market.url, inWords(market.venue)),
    result ? result.in_words : closing(market.closes_at),
    market.play_money && "play money",
    `a ${duel.depth} duel (a debate with a judge)`,
    !isExample && moment(duel.started_at),
  ];
  return h(
    "header.stack.tight",
    null,
    h(
      "div.row.apart",
      null,
      h("a.back", { href: hrefTo("markets") }, icon("back"), "Markets"),
      button("Copy link", () => copy(location.href, "the link"), { class: "quiet small" }),
    ),
    h("h1.quoted", null, market.question),
    h(
      "div.row",
      null,
      isExample ? badge("Made-up example", "accent") : status !== "done" && statusBadge(status),
      h(
        "span.muted",
        null,
        about.filter(Boolean).map((part, index) => [index > 0 && " · ", part]),
      ),
      status === "running" && stopButton(duel),
    ),
  );
}

/** A venue may go on trading past the date that it gave. @param {string | null} at */
function closing(at) {
  if (!at) return "closing date unknown";
  return `${Date.parse(at) > Date.now() ? "closes" : "was due to close"} ${calendarDay(at)}`;
}
