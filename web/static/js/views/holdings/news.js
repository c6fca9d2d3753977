// What has happened to the trader's markets, and where they stand to lose most.

import { h } from "../../core/dom.js";
import { counted, moment, usd } from "../../core/format.js";
import { card, disclosure, facts, profit } from "../../ui/parts.js";

const SHOWN = 3;

/** @template T @param {T[]} items @param {(item: T) => Child} row @param {number} shown */
export function firstFew(items, row, shown = SHOWN) {
  const rest = items.slice(shown);
  return [
    h("ul.feed", null, items.slice(0, shown).map(row)),
    rest.length > 0 && disclosure(`${rest.length} more`, h("ul.feed", null, rest.map(row))),
  ];
}

/** @param {Api.NewsItem[]} items @param {string} title */
export const news = (items, title) =>
  items.length > 0 &&
  card(
    { title, note: "Moves, rules, results and closes in the last three days." },
    firstFew(items, ({ id, message, reason, at, trouble }) =>
      h(
        "li",
        { key: id },
        h("p.prose", null, message),
        reason && h("p.prose.quoted", null, reason),
        h("p.note", null, moment(at), trouble && ` · ${trouble}`),
      ),
    ),
  );

/** @param {Api.EventExposure[]} events */
export const risks = (events) =>
  events.length > 0 &&
  card(
    {
      title: "Largest risks",
      note: "Where one event could cost you most.",
    },
    firstFew(events, risk),
  );

/** @param {Api.EventExposure} event */
function risk({ event_id, title, market_ids, worth_usd, at_risk_usd, questions }) {
  const isSplit = questions.length > 1;
  const part = at_risk_usd === worth_usd ? "all" : `${usd(at_risk_usd)} of`;
  const across = market_ids.length > 1 && `, in ${counted(market_ids.length, "market")}`;
  return h(
    "li",
    { key: event_id },
    h("p", null, h("strong.quoted", null, title)),
    h("p.note", null, `You can lose ${part} ${usd(worth_usd)}`, across),
    disclosure(
      "What each outcome pays you",
      questions.map(({ question, outcomes }) => [
        isSplit && h("p.quoted", null, question),
        facts(
          outcomes.map(({ outcome, pays_usd, gain_usd }) => [
            outcome,
            [`${usd(pays_usd)} (`, profit(gain_usd), ")"],
          ]),
        ),
      ]),
    ),
  );
}
