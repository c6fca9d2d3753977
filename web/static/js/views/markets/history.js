// Past duels, each with its answer and how its market ended.

import { withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { capitalised, moment, percent } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { answerBadge, duelLink, modelName, statusBadge, wonBadge } from "../../ui/duel-badges.js";
import { card, empty, when } from "../../ui/parts.js";
import { Pager } from "../../ui/table.js";

const pager = new Pager(10);

export function turnToNewest() {
  pager.offset = 0;
}

export function history() {
  /** @type {Resource<Api.DuelHistory>} */
  const page = watch(withQuery("/api/duels", pager.query));
  return card(
    { title: "Past duels" },
    when(page, ({ duels }) =>
      duels.length
        ? h(
            "ul.feed",
            null,
            pager.shown(duels).map((duel) => duelRow(duel)),
          )
        : empty("No duels yet", "Choose a market above, and its duel will be listed here."),
    ),
    pager.controls(page.data?.duels),
  );
}

/**
 * A duel in a list, with its answer beside it.
 * @param {Api.DuelLine} duel
 * @param {Child} [figure] What a scan ranks it by. A scan gives the time and the model itself.
 */
export function duelRow({ duel_id, question, advice, status, error, result, ...duel }, figure) {
  const about = [
    duel.market_id === "example" && "Made-up example",
    !figure && `${moment(duel.started_at)} · ${modelName(duel.model)}`,
    result && capitalised(result.in_words),
  ].filter(Boolean);
  return h(
    "li.line",
    { key: duel_id },
    h(
      "div",
      null,
      h("p.quoted", null, duelLink(duel_id, question)),
      advice && figures(advice),
      error && h("p.note", null, error),
      about.length > 0 && h("p.note", null, about.join(" · ")),
    ),
    h(
      "div.end",
      null,
      figure,
      advice ? answerBadge(advice) : statusBadge(status),
      result && wonBadge(result),
    ),
  );
}

/** @param {Api.VerdictAnswer} advice */
const figures = ({ side: { outcome, probability, price } }) =>
  h(
    "p",
    null,
    h("span.quoted", null, outcome),
    ": forecast ",
    h("strong", null, percent(probability)),
    price === null ? ", no price" : [", price ", h("strong", null, percent(price))],
  );
