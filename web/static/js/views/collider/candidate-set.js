// What becomes of each throw in the candidate set.

import { h } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { badge, facts } from "../../ui/parts.js";
import { inPlainWords } from "./labels.js";

const CHECKED_EVERY_MS = 15_000;

/** @param {Api.CandidateSet} offered @param {Api.ManagerState} state */
export function offers({ candidates, updatedAt }, { planner, latestCandidates: search }) {
  /** @type {Resource<Api.Appraisal>} */
  const appraisal =
    planner.running && !planner.problem
      ? watch("/api/manager/appraisal", CHECKED_EVERY_MS, updatedAt)
      : {};
  const ranked = search?.managerCandidateSet?.updatedAt === updatedAt ? search.candidates : [];
  /** @param {Api.CandidateSpec} spec */
  function fate({ id, enabled }) {
    if (!enabled) return badge("Switched off");
    const { refusals = [], movedTo = {} } =
      appraisal.data?.candidates.find((each) => each.id === id) ?? {};
    if (refusals.length)
      return [badge("Refused", "bad"), h("p.note", null, inPlainWords(refusals))];
    const place = ranked.find((each) => each.candidate.tags?.includes(`manager-candidate:${id}`));
    const moves = Object.entries(movedTo).map(([name, value]) => `${name} ${number(value)}`);
    return [
      place ? badge(`Ranked ${place.rank}`, "good") : badge("Not searched yet"),
      moves.length > 0 &&
        h(
          "p.note",
          null,
          `It is outside the board's bounds, so it is thrown with ${moves.join(", ")}.`,
        ),
    ];
  }
  return facts(candidates.map((spec) => [spec.id, fate(spec)]));
}
