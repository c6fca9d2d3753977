// Past duels, and the newest scan's ranking of them.

import { withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { cost, inWords, moment, percent, points, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { copyable } from "../../ui/buttons.js";
import { card, empty, when } from "../../ui/parts.js";
import { Pager, table } from "../../ui/table.js";
import { duelLink, modelName, positionBadge, statusBadge } from "./marks.js";

const SCAN_ROWS = 20;
const pager = new Pager(10);
const idOf = (/** @type {Api.DuelLine} */ duel) => duel.duel_id;

export function history() {
  /** @type {Resource<{ duels: Api.DuelLine[] }>} */
  const page = watch(withQuery("/api/duels", pager.query));
  return card(
    { title: "History" },
    when(page, ({ duels }) =>
      duels.length
        ? table("Past duels", pager.shown(duels), idOf, [
            ["Market", market, "prose"],
            ["Advice", advice],
            ["Judge", (duel) => percent(duel.probability), "number"],
            ["Price", (duel) => percent(duel.price), "number"],
            ["Stake", (duel) => usd(duel.stake_usd), "number"],
            ["Started", (duel) => moment(duel.started_at)],
          ])
        : empty("No duels yet", "Choose a market above, and its duel will be listed here."),
    ),
    pager.controls(page.data?.duels),
  );
}

/** @param {Api.DuelLine} duel */
const market = ({ duel_id, question, error, outcome, model }) => [
  duelLink(duel_id, question),
  h("p.note", null, error ?? [outcome, modelName(model)].filter(Boolean).join(" · ")),
];

/** @param {Api.DuelLine} duel */
const advice = ({ recommended_position: position, proven, status }) =>
  position ? positionBadge(position, !!proven) : statusBadge(status);

export function scan() {
  /** @type {Resource<{ scan: Api.ScanReport | null }>} */
  const newest = watch("/api/scan", 5000);
  return card(
    { title: "Latest scan" },
    when(newest, ({ scan }) =>
      scan
        ? ranking(scan)
        : empty(
            "No scan yet",
            "A scan debates many markets within a budget, and ranks them.",
            copyable("mesh markets scan --help", "the command"),
          ),
    ),
  );
}

/** @param {Api.ScanReport} scan */
function ranking({ about, started_at, measure, spend, budget_usd, unfinished, results }) {
  const summary = [
    about,
    moment(started_at),
    `${cost(spend.priced_usd)} of ${usd(budget_usd)}`,
    spend.assumed_usd > 0 && `${cost(spend.assumed_usd)} of that at an assumed price`,
    unfinished > 0 && `${unfinished} unfinished`,
    results.length > SCAN_ROWS && `the best ${SCAN_ROWS} of ${results.length}`,
  ];
  return [
    h("p.note", null, summary.filter(Boolean).join(" · ")),
    results.length > 0 &&
      table("Scan results", results.slice(0, SCAN_ROWS), idOf, [
        ["Market", (duel) => duelLink(duel.duel_id, duel.question), "prose"],
        ["Side", (duel) => duel.side?.outcome],
        [inWords(measure), (duel) => points(duel.lead), "number"],
      ]),
  ];
}
