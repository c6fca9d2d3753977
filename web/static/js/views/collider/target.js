// Urgent Throw: asking for one, and what became of it.

import { post } from "../../core/api.js";
import { command } from "../../ui/buttons.js";
import { notice } from "../../ui/parts.js";
import { gameLink, inPlainWords } from "./labels.js";

/** @param {Api.SeenGame} game @param {Api.ManagerState} state */
export function urgentThrow({ gameId }, { control, planner }) {
  const isTarget = control?.targetGameId === gameId;
  return command(
    isTarget ? "Targeted" : "Urgent Throw",
    () => post("/api/manager/target-game", { gameId }),
    {
      key: gameId,
      class: "small",
      done: "This game is the target.",
      "aria-disabled": isTarget || !planner.running,
    },
  );
}

/** @param {Api.Control | null} control */
export function targetNotice(control) {
  const { targetGameId, targetMiss: miss, state } = control ?? {};
  /** @param {string} text */
  const clear = (text) =>
    command(text, () => post("/api/manager/target-game", { clear: true }), { class: "small" });
  if (miss?.hasClosed) {
    const closed = ` closed with no urgent throw: ${whyMissed(miss)}. `;
    return notice("warn", "Game ", gameLink(miss.gameId), closed, clear("Dismiss"));
  }
  const when = state === "paused" ? "once play is started" : "next";
  const standing = miss ? `No throw yet: ${whyMissed(miss)}.` : `It will be searched ${when}.`;
  return (
    targetGameId &&
    notice(
      "plain",
      "The target is game ",
      gameLink(targetGameId),
      `. ${standing} `,
      clear("Clear the target"),
    )
  );
}

/** @param {Api.TargetMiss} miss */
function whyMissed({ reasons }) {
  if (!reasons) return "the planner was paused or busy until then";
  return inPlainWords(reasons) || "it was searched, and no throw beat passing";
}
