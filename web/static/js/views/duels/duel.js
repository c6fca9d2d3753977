// One duel's page, which fills in while it runs.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { day, inWords, moment } from "../../core/format.js";
import { hasAVenue } from "../../core/venues.js";
import { button, copy } from "../../ui/buttons.js";
import { forecastBox } from "../../ui/forecast-box.js";
import { icon } from "../../ui/icons.js";
import { badge, card, notice, outsideLink } from "../../ui/parts.js";
import { pricesElsewhere } from "../holdings/elsewhere.js";
import { heldHere } from "../holdings/holding.js";
import { statusBadge } from "./badges.js";
import { debate, probabilities } from "./debate.js";
import { changes, path } from "./deliberation.js";
import { wholeEvent } from "./event.js";
import { formulas } from "./formula.js";
import { progress, wire } from "./progress.js";
import { questions } from "./questions.js";
import { research } from "./research.js";
import { evidence, specialists } from "./specialist-notes.js";
import { stopButton, stopped } from "./stop-resume.js";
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
        status === "running" && stopButton(duel),
      ),
      !isExample && !duel.result && hasAVenue(market) && forecastBox(duel.market_id, "duel"),
    ),
    duel.no_research && !duel.verdict && notice("warn", duel.no_research),
    duel.notice && notice(duel.baseline ? "warn" : "plain", duel.notice),
    hasFailed && stopped(duel),
    h(
      "div.grid",
      null,
      duel.verdict ? verdict(duel, duel.verdict) : progress(duel),
      h("div.stack.beside-verdict", null, probabilities(duel), !isExample && questions(duel)),
    ),
    heldHere(duel),
    pricesElsewhere(duel),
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
const particulars = ({ market, started_at, result }, isExample) => [
  !isExample && [
    outsideLink(market.url, inWords(market.venue)),
    ` · started ${moment(started_at)} · `,
  ],
  result ? result.in_words : closing(market.closes_at),
  market.play_money && " · play money",
];

/** A venue may go on trading past the date that it gave. @param {string | null} at */
function closing(at) {
  if (!at) return "closing date unknown";
  return `${Date.parse(at) > Date.now() ? "closes" : "was due to close"} ${day(at)}`;
}
