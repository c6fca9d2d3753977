// Urgent Throw: asking for one, what became of it, and the clocks that bear on it.

import { post } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { clock, counted, duration, number } from "../../core/format.js";
import { redraw } from "../../core/redraw.js";
import { command } from "../../ui/buttons.js";
import { notice } from "../../ui/parts.js";
import { gameLink, inPlainWords } from "./labels.js";

let tick = 0;

/** Returns the time left, or "" once it has passed, and draws the page again in a second. @param {string | null | undefined} end */
function timeLeft(end) {
  const seconds = end ? Math.ceil((new Date(end).getTime() - Date.now()) / 1000) : 0;
  if (seconds <= 0) return "";
  clearTimeout(tick);
  tick = setTimeout(redraw, 1000);
  return seconds < 120 ? `${seconds} s` : duration(seconds);
}

/** @param {Api.PlannerView} planner */
export function restLeft({ restEndsAt }) {
  const left = timeLeft(restEndsAt);
  return left && `The rest between throws ends in ${left}.`;
}

/** Says when a game in play may close, or what it waits for. @param {string} gameId @param {Api.ManagerState} state */
export function closing(gameId, { latestEligibility: cycle, control }) {
  const game = cycle?.perGame.find((each) => each.gameId === gameId);
  if (!game) return null;
  const { closesAt, closeDeadlineHeight: block, throwsToStart, quietDecision } = game;
  const left = timeLeft(closesAt);
  const sentence = throwsToStart
    ? `Needs ${counted(throwsToStart, "more throw")} to start.`
    : left
      ? `May close in ${left}, unless somebody throws.`
      : closesAt
        ? `Could close from ${clock(closesAt)}.`
        : block && `May close at block ${number(block)}.`;
  const asOf = control?.state === "paused" && ` As of ${clock(cycle?.ts)}.`;
  return [
    sentence ? h("p.note.closing", null, sentence, asOf) : null,
    quietDecision && h("p.note.closing", null, quietDecision),
  ];
}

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

/** @param {Api.ManagerState} state */
export function targetNotice(state) {
  const { targetGameId, targetMiss: miss } = state.control ?? {};
  /** @param {string} text */
  const clear = (text) =>
    command(text, () => post("/api/manager/target-game", { clear: true }), { class: "small" });
  if (miss?.hasClosed) {
    const why = whyMissed(miss) || "It had closed before the planner could search it.";
    const closed = ` closed with no urgent throw. ${why} `;
    return notice("warn", "Game ", gameLink(miss.gameId), closed, clear("Dismiss"));
  }
  return (
    targetGameId &&
    notice(
      "plain",
      "The target is game ",
      gameLink(targetGameId),
      `. ${standing(state)} ${restLeft(state.planner)} `,
      clear("Clear the target"),
      closing(targetGameId, state),
    )
  );
}

/** Says what became of the throw that cleared the target. @param {Api.ManagerState} state */
export function lastUrgentThrow({ control }) {
  const { lastAction, lastMessage } = control ?? {};
  const wasSent = lastAction?.action === "clear_target_game" && !!lastAction.gameId;
  return wasSent && notice("plain", `${clock(lastAction.ts)}: ${lastMessage}`);
}

/** @param {Api.ManagerState} state */
function standing({ control, planner }) {
  if (control?.state === "paused") return "It will be searched once play is started.";
  if (control?.targetMiss) return `No throw yet. ${whyMissed(control.targetMiss)}`;
  return planner.isStaking
    ? "It will be searched next."
    : "It is searched first, but only planned.";
}

/** @param {Api.TargetMiss} miss */
function whyMissed({ reasons, note }) {
  if (reasons?.length === 0) return "It was searched, and no throw beat passing.";
  // A rest is what follows an attempt, so it is not the reason that the attempt failed.
  const causes = reasons?.filter((each) => !note || each !== "cooldown") ?? [];
  return [causes.length > 0 && `The reason: ${inPlainWords(causes)}.`, note]
    .filter(Boolean)
    .join(" ");
}
