import { h } from "../../core/dom.js";
import { badge, card, empty } from "../../ui/parts.js";

const NOTE =
  "Each call's cost is set against the price a day later, or at its game's start. Each end of a range holds at 95% however often you look. It is an early sign, and never grants a stake.";
const BADGES = {
  good: () => badge("A good sign", "good"),
  bad: () => badge("A bad sign", "bad"),
  unclear: () => badge("Too early"),
};

/** @param {Api.LaterPrice[]} figures */
export function laterPrices(figures) {
  const row = (/** @type {Api.LaterPrice} */ { id, name, play_money, sign, sentence }) =>
    h(
      "li",
      { key: `${id} ${play_money}` },
      h("div.row.apart", null, h("strong", null, name), BADGES[sign]()),
      h("p.prose", null, sentence),
    );
  return card(
    { title: "The later price", note: NOTE },
    figures.length
      ? h("ul.feed", null, figures.map(row))
      : empty("No call has favoured a side", "A forecast counts when it beats what a side costs."),
  );
}
