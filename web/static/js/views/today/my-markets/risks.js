// The events in which the trader stands to lose most.

import { h } from "../../../core/dom.js";
import { counted, usd } from "../../../core/format.js";
import { card, disclosure, facts, firstFew, profit } from "../../../ui/parts.js";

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
