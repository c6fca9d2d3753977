// Narrowing the analysis, which changes only this page; and resetting the starting score.

import { post } from "../../../core/api.js";
import { h } from "../../../core/dom.js";
import { counted } from "../../../core/format.js";
import { focusSoon } from "../../../core/redraw.js";
import { manager } from "../../../core/state.js";
import { button, command } from "../../../ui/buttons.js";
import { FieldError, Form } from "../../../ui/form.js";
import { card, notice } from "../../../ui/parts.js";

const form = new Form("range");
/** @type {{ since?: string, until?: string, games?: string } | null} */
let range = null;
let isConfirming = false;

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

export function rangeCard() {
  const moment = { type: "datetime-local" };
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
    h("div.ruled", null, baselineReset()),
  );
}

/** It cannot be undone, and it stakes, so it asks first. */
function baselineReset() {
  const { planner, control, runtime } = manager().data ?? {};
  /** @param {boolean} isAsked */
  const ask = (isAsked) => () => {
    isConfirming = isAsked;
    focusSoon("baseline-reset");
  };
  async function reset() {
    await post("/api/control/action", { action: "baseline_reset" });
    ask(false)();
  }
  const props = { id: "baseline-reset", class: "small" };
  if (!isConfirming || !planner || !runtime) {
    const isOff = !planner?.running || !runtime || !!control?.isSessionOver;
    return button("Reset starting score", ask(true), { ...props, "aria-disabled": isOff });
  }
  return notice(
    "warn",
    "This drops the present starting score for good, and starts ",
    planner.isStaking ? "staking" : "play",
    `. The next ${counted(runtime.baselineResetThrows, "throw")}, made with neutral settings, set the new one. Play goes on afterwards.`,
    h(
      "p.row",
      null,
      command("Reset it and play", reset, {
        class: "primary small",
        done: "The starting score is set again by the next throws.",
      }),
      button("Cancel", ask(false), props),
    ),
  );
}
