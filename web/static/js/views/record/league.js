// A forecaster beside the others, and the steps of its duels, with cost beside skill.

import { h } from "../../core/dom.js";
import { watch } from "../../core/poll.js";
import { badge, notice } from "../../ui/parts.js";

const NOTE =
  "A gain is a fall in Brier score (mean squared error), so above zero is good. Its range holds at 95% however often you look. One under 0.005 is not worth paying for.";
const BADGES = {
  earns_its_cost: () => badge("Earns its cost", "good", "check"),
  does_not: () => badge("Not worth it", "bad"),
  too_early: () => badge("Too early"),
};

/** @returns {Resource<Api.League>} */
export const theLeague = () => watch("/api/league", 10_000);

/** @param {string} id */
export function league(id) {
  const { data, error } = theLeague();
  if (!data) return error && notice("bad", "This could not be read. ", error);
  const pairs = data.pairs.filter(({ dearer, cheaper }) => [dearer, cheaper].includes(id));
  return explained(pairs.map(({ sentence }) => h("li", null, sentence)));
}

/** @param {string} id */
export function steps(id) {
  const own = theLeague().data?.steps.filter(({ forecaster }) => forecaster === id) ?? [];
  return explained(
    own.map(({ worth, sentence }) => h("li", null, h("p", null, BADGES[worth](), " ", sentence))),
  );
}

/** @param {Child[]} items */
const explained = (items) =>
  items.length > 0 && [h("ul.feed", null, items), h("p.note", null, NOTE)];
