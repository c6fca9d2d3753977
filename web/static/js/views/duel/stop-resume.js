// Stopping a duel, and going on with one from its stored turns.

import { post } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { command } from "../../ui/buttons.js";
import { Form } from "../../ui/form.js";
import { disclosure, notice } from "../../ui/parts.js";
import { modelFields, modelsIn } from "../markets/setup-fields.js";

let [form, formFor] = [new Form("resume"), ""];

/** @param {Api.DuelReport} duel */
export const stopButton = ({ duel_id }) =>
  command("Stop the duel", () => post("/api/cancel-duel", { duel_id }), { class: "small" });

/** @param {Api.DuelReport} duel */
export function stopped({ duel_id, status, error, turns, planned_turns, depth, baseline, result }) {
  if (formFor !== duel_id) [form, formFor] = [new Form("resume"), duel_id];
  const resume = () => post("/api/resume-duel", { duel_id, ...modelsIn(form, depth) });
  const saved = `${turns.length} of ${planned_turns} turns are saved, and are not paid for again.`;
  return notice(
    status === "failed" ? "bad" : "warn",
    h("strong", null, status === "failed" ? "This duel failed. " : "This duel was stopped. "),
    error,
    !result &&
      form.element(
        resume,
        { class: "stack tight" },
        turns.length > 0 && h("p", null, saved),
        !baseline &&
          disclosure("Go on with other models", modelFields(form, depth, "the ones that it had")),
        h("div.row", null, form.submitButton("Resume", "small")),
      ),
  );
}
