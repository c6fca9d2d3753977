// The scoring window that a Snapshot, Calibrate, Cleanse or reset of the starting score opens.

import { post } from "../../../core/api.js";
import { h } from "../../../core/dom.js";
import { counted, number } from "../../../core/format.js";
import { manager } from "../../../core/state.js";
import { command } from "../../../ui/buttons.js";
import { card, notice, stats } from "../../../ui/parts.js";

/** Says how far the window's throws have got. @param {Api.Control} control */
export function windowProgress({ window, mode, throwsTarget, state }) {
  if (!window) return "";
  const name = mode.startsWith("baseline") ? "Setting the starting score" : "Under way";
  if (!throwsTarget) return `Finished: ${counted(window.throws, "throw")} made.`;
  const made = `${number(window.throws - throwsTarget)} of ${counted(window.throws, "throw")} made`;
  return state === "paused" ? `Paused: ${made}.` : `${name}: ${made}.`;
}

/** @param {Api.HonestScore} score */
export function windowCard({ window }) {
  const { planner, control } = manager().data ?? {};
  if (!window || !control) return null;
  const end = command("Reset Window", () => post("/api/control/action", { action: "end_window" }), {
    class: "small",
    done: "The window has ended, and the score counts every throw.",
    "aria-disabled": !planner?.running,
  });
  return card(
    { title: "Scoring window", note: windowProgress(control), aside: end },
    stats(
      ["Its score", number(window.honestScore, 1), "of 100"],
      [
        "Scored",
        `${number(window.scoredRows)} of ${number(window.throws)}`,
        "each when its game settles",
      ],
    ),
    window.exclusive &&
      notice(
        "warn",
        h("strong", null, "The score below counts only this window's throws. "),
        "Nothing was deleted: Reset Window brings back the whole score, and does not start play.",
      ),
  );
}
