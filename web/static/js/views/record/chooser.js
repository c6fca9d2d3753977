// The forecasters on the record, each with how it is doing, and which to pay for.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { disclosure } from "../../ui/parts.js";
import { theLeague } from "./league.js";
import { standingBadge } from "./summary.js";

const MOST_SHOWN = 6;

/** @param {Api.ForecasterSummary[]} summaries @param {Api.ForecasterSummary} chosen */
export function chooser(summaries, chosen) {
  const isShown = (/** @type {Api.ForecasterSummary} */ each, /** @type {number} */ place) =>
    place < MOST_SHOWN || each === chosen;
  const rest = summaries.filter((each, place) => !isShown(each, place));
  const league = theLeague().data;
  const paid = league?.members.filter((each) => !each.is_formula && !each.is_outside) ?? [];
  return h(
    "nav.stack.tight",
    { "aria-label": "Forecasters" },
    links(summaries.filter(isShown), chosen),
    rest.length > 0 && disclosure(`${rest.length} more`, links(rest, chosen)),
    paid.length > 1 && h("p.note", null, league?.sentence),
  );
}

/** @param {Api.ForecasterSummary[]} summaries @param {Api.ForecasterSummary} chosen */
const links = (summaries, chosen) =>
  h(
    "div.chooser",
    null,
    summaries.map((each) =>
      h(
        "a",
        {
          key: each.forecaster,
          href: hrefTo("record", "forecaster", each.forecaster),
          "aria-current": each === chosen ? "page" : null,
        },
        h("span.quoted", null, each.name),
        standingBadge(each),
      ),
    ),
  );
