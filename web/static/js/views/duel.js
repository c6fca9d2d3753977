import { withQuery } from "../core/api.js";
import { watch } from "../core/poll.js";
import { EXAMPLE_DUEL } from "../core/state.js";
import { when } from "../ui/parts.js";
import { duelPage } from "./duel/page.js";

/** @param {string} duelId */
export function view(duelId) {
  const isExample = duelId === EXAMPLE_DUEL;
  /** @type {Resource<Api.DuelReport>} */
  const report = isExample
    ? watch("/api/example-duel", 60_000)
    : watch(withQuery("/api/duel", { duel_id: duelId }), 1000);
  return when(report, (duel) => duelPage(duel, { isExample }));
}
