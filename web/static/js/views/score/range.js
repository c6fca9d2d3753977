// Narrowing the analysis, which changes only this page; and scoring windows, which the planner keeps.

import { post } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { manager } from "../../core/state.js";
import { button, command } from "../../ui/buttons.js";
import { FieldError, Form } from "../../ui/form.js";
import { card } from "../../ui/parts.js";

const form = new Form("range");
/** @type {{ since?: string, until?: string, games?: string } | null} */
let range = null;

export const chosenRange = () => range;

function apply() {
  const [since, until] = ["since", "until"].map(
    (name) => form.value(name) && new Date(form.value(name)).toISOString(),
  );
  const games = form.value("games").trim();
  if (games && !/^[1-9]\d{0,8}$/.test(games))
    throw new FieldError("games", "Enter a whole number, 1 or more.");
  if (since && until && until <= since)
    throw new FieldError("until", "The end must come after the start.");
  range = since || until || games ? { since, until, games } : null;
}

function useAllData() {
  range = null;
  form.clear();
}

/** @param {Api.HonestScore} score */
export function rangeCard({ window }) {
  const { planner, control } = manager().data ?? {};
  const act = (/** @type {string} */ action) => () => post("/api/control/action", { action });
  const moment = { type: "datetime-local" };
  const standing = window
    ? `Window: ${number(window.honestScore, 1)} over ${window.scoredRows} of ${number(window.throws)} throws.`
    : "No scoring window is open.";
  return card(
    { title: "Analysis range" },
    form.element(
      apply,
      { class: "stack tight" },
      h(
        "div.fields",
        null,
        form.field({ name: "since", label: "From", props: moment }),
        form.field({ name: "until", label: "To", props: moment }),
        form.field({
          name: "games",
          label: "Last games",
          props: { placeholder: "All", inputmode: "numeric" },
        }),
      ),
      h(
        "div.row",
        null,
        form.submitButton("Apply range", "small"),
        button("Use All Data", useAllData, { class: "quiet small" }),
      ),
    ),
    h(
      "div.stack.tight.ruled",
      null,
      h(
        "p.note",
        null,
        `${standing} Resetting the baseline starts play, with a run of neutral throws.`,
      ),
      h(
        "div.row",
        null,
        // The action that ends a window also starts play, so a paused planner is not offered it.
        command("Reset Window", act("start"), {
          class: "small",
          done: "The window is closed.",
          "aria-disabled": !window || !planner?.running || control?.state !== "live",
        }),
        command("Reset Baseline", act("baseline_reset"), {
          class: "small",
          done: "The baseline starts again from the next throws.",
          "aria-disabled": !planner?.running || !!control?.isSessionOver,
        }),
      ),
    ),
  );
}
