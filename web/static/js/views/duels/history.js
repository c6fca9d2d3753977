// Past duels, each with its answer and how its market ended.

import { withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { capitalised, moment, percent, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { card, empty, when } from "../../ui/parts.js";
import { Pager, table } from "../../ui/table.js";
import { answerInFull, duelLink, modelName, statusBadge, wonBadge } from "./badges.js";

const pager = new Pager(10);

export function turnToNewest() {
  pager.offset = 0;
}

export function history() {
  /** @type {Resource<Api.DuelHistory>} */
  const page = watch(withQuery("/api/duels", pager.query));
  return card(
    { title: "History" },
    when(page, ({ duels }) =>
      duels.length
        ? table("Past duels", pager.shown(duels), (duel) => duel.duel_id, [
            ["Market", market, "prose"],
            [
              "Answer",
              ({ advice, status }) => (advice ? answerInFull(advice) : statusBadge(status)),
              "prose",
            ],
            ["Forecast", forecast, "number"],
            ["Price", ({ advice }) => percent(advice?.side.price), "number"],
            ["Stake", (duel) => usd(duel.stake_usd), "number"],
            ["Result", ({ result }) => result && ending(result)],
            ["Started", (duel) => moment(duel.started_at)],
          ])
        : empty("No duels yet", "Choose a market above, and its duel will be listed here."),
    ),
    pager.controls(page.data?.duels),
  );
}

/** @param {Api.DuelLine} duel */
const market = ({ duel_id, question, error, model }) => [
  duelLink(duel_id, question),
  h("p.note", null, error ?? modelName(model)),
];

/** @param {Api.DuelLine} duel */
const forecast = ({ advice }) =>
  advice && [percent(advice.side.probability), aside(advice.side.outcome)];

/** @param {Api.MarketResult} result */
const ending = (result) => [wonBadge(result), aside(capitalised(result.in_words))];

/** @param {string} words */
const aside = (words) => h("p.note", null, h("span.wraps", null, words));
