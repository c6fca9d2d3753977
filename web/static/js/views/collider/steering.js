// The overlay and the candidate set: what is in force, and a way to replace each.

import { post, remove, sentenceOf } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { moment } from "../../core/format.js";
import { command } from "../../ui/buttons.js";
import { FieldError, Form } from "../../ui/form.js";
import { badge, card, disclosure, facts } from "../../ui/parts.js";
import { announce } from "../../ui/toast.js";

const SHOWN_APART = ["id", "updatedAt", "expiresAt", "notes", "candidates"];
const OVERLAY = {
  title: "Overlay",
  note: "It biases the ranking, and never the prediction or a limit.",
  path: "/api/manager/overlay",
  example: '{"preferredHoleTypes": [3]}',
  form: new Form("overlay"),
};
const CANDIDATE_SET = {
  title: "Candidate set",
  note: "Exact throws offered by a manager. Each is simulated like any other.",
  path: "/api/manager/candidate-set",
  example:
    '{"candidates": [{"x": 600, "y": 150, "angleDeg": 90, "speedPct": 60, "spinPct": 0, "asset": "…", "amount": "2000000"}]}',
  form: new Form("candidate-set"),
};

/** @param {Api.ManagerState} state */
export const steering = ({ overlay, managerCandidateSet: offered }) =>
  h(
    "div.grid",
    null,
    lever(OVERLAY, overlay, []),
    lever(CANDIDATE_SET, offered, [["candidates", offered?.candidates.length]]),
  );

/** @param {typeof OVERLAY} kind @param {Api.Overlay | Api.CandidateSet | null} current @param {[string, Child][]} more */
function lever({ title, note, path, example, form }, current, more) {
  async function save() {
    await post(path, parsed(form.value("json")));
    form.clear();
    announce(`The ${title.toLowerCase()} is in force from the next cycle.`);
  }
  return card(
    { title, note, aside: standing(current) },
    current && [
      facts([
        ["id", current.id],
        ["updated", moment(current.updatedAt)],
        ...more,
        ...termsOf(current),
      ]),
      current.notes.map((text) => h("p.prose.muted", null, text)),
    ],
    disclosure(
      current ? "Edit or clear it" : "Write one",
      form.element(
        save,
        { class: "stack tight", blames: "json" },
        form.field({
          name: "json",
          label: `${title}, as JSON`,
          rows: 7,
          stored: current ? JSON.stringify({ ...current, updatedAt: undefined }, null, 2) : "",
          props: { class: "mono", placeholder: example, spellcheck: "false" },
        }),
        h(
          "div.row",
          null,
          form.submitButton("Save", "primary small"),
          current &&
            command("Clear", () => remove(path), { key: path, class: "small", done: "Cleared." }),
        ),
      ),
    ),
  );
}

/** @param {Api.Overlay | Api.CandidateSet | null} current */
function standing(current) {
  if (!current) return badge("None");
  const hasExpired = current.expiresAt && new Date(current.expiresAt) <= new Date();
  return hasExpired ? badge("Expired", "warn", "clock") : badge("Active", "good", "check");
}

/** Those that have an effect. @param {Api.Overlay | Api.CandidateSet} current @returns {[string, Child][]} */
const termsOf = (current) =>
  Object.entries(current)
    .map(([name, value]) => /** @type {[string, string]} */ ([name, JSON.stringify(value)]))
    .filter(([name, text]) => !SHOWN_APART.includes(name) && !["0", "[]", "{}"].includes(text));

/** @param {string} typed */
function parsed(typed) {
  try {
    return JSON.parse(typed);
  } catch (error) {
    throw new FieldError("json", `This is not JSON: ${sentenceOf(error)}.`);
  }
}
