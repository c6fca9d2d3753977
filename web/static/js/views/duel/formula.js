// What a formula made of the market, beside the price of each outcome.

import { h } from "../../core/dom.js";
import { inWords, moment, percent } from "../../core/format.js";
import { badge, card, facts } from "../../ui/parts.js";

const MOST_LISTED = 12;

/** @param {Api.DuelReport} duel */
export const formulas = ({ notes, market }) =>
  notes.map(({ findings }) => findings?.forecast && formula(findings.forecast, market));

/** @param {Api.FormulaForecast} forecast @param {Api.Market} market */
function formula({ formula: name, probabilities, reading, data_at, caveat, declined }, market) {
  const head = { title: `${inWords(name)} formula`, aside: badge("No model") };
  if (declined) return card(head, h("p.prose.muted", null, `It gives no number. ${declined}`));
  const rows = market.outcomes.flatMap((each) => {
    const chance = probabilities[each.name];
    return chance === undefined ? [] : [{ ...each, chance }];
  });
  const likeliest = rows.toSorted((a, b) => b.chance - a.chance).slice(0, MOST_LISTED);
  return card(
    { ...head, note: data_at && `From data up to ${moment(data_at)}` },
    caveat && h("p.problem", null, caveat),
    facts(
      rows
        .filter((row) => likeliest.includes(row))
        .map(({ name, chance, price }) => [
          name,
          [
            h("strong", null, percent(chance, 1)),
            price !== null && ` against a price of ${percent(price, 1)}`,
          ],
        ]),
    ),
    rows.length > MOST_LISTED && h("p.note", null, `And ${rows.length - MOST_LISTED} less likely.`),
    h("p.prose.note", null, reading),
  );
}
