// The overlay and the candidate set: what is in force, and a way to replace each.

import { post, remove, sentenceOf } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { moment } from "../../core/format.js";
import { command } from "../../ui/buttons.js";
import { FieldError, Form } from "../../ui/form.js";
import { badge, card, disclosure, facts } from "../../ui/parts.js";
import { announce } from "../../ui/toast.js";
import { offers } from "./candidate-set.js";
import { assetsOf } from "./labels.js";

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
    '{"candidates": [{"x": 600, "y": 150, "angleDeg": 90, "speedPct": 60, "spinPct": 0, "asset": "USDC", "amount": "2000000"}]}',
  form: new Form("candidate-set"),
};

/** @param {Api.ManagerState} state */
export function steering(state) {
  const { overlay, managerCandidateSet: offered, planner } = state;
  const assets = assetsOf(planner);
  return h(
    "div.grid",
    null,
    lever(OVERLAY, overlay, assets),
    lever(
      CANDIDATE_SET,
      offered,
      assets,
      offered && !hasExpired(offered) && offers(offered, state),
    ),
  );
}

/** @param {{ expiresAt?: string | null }} steering */
const hasExpired = ({ expiresAt }) => !!expiresAt && new Date(expiresAt) <= new Date();

/** @param {typeof OVERLAY} kind @param {Api.Overlay | Api.CandidateSet | null} current @param {Assets} assets @param {Child} [more] */
function lever({ title, note, path, example, form }, current, assets, more) {
  async function save() {
    const given = parsed(form.value("json"), assets);
    await post(path, given).catch((error) => {
      // Every key shares this one field, so the complaint must keep the key's name.
      throw new FieldError(
        "json",
        sentenceOf(error).replace(/^The body is invalid \((.*)\)/s, "$1"),
      );
    });
    form.clear();
    const effect = hasExpired(given)
      ? "has expired, so it has no effect"
      : "holds from the next cycle";
    announce(`The ${title.toLowerCase()} ${effect}.`, hasExpired(given));
  }
  return card(
    { title, note, aside: standing(current) },
    current && [
      facts([["id", current.id], ["updated", moment(current.updatedAt)], ...termsOf(current)]),
      more,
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
  return hasExpired(current) ? badge("Expired", "warn", "clock") : badge("Active", "good", "check");
}

/** The fields that have an effect. @param {Api.Overlay | Api.CandidateSet} current @returns {[string, Child][]} */
const termsOf = (current) =>
  Object.entries(current)
    .map(([name, value]) => /** @type {[string, string]} */ ([name, JSON.stringify(value)]))
    .filter(([name, text]) => !SHOWN_APART.includes(name) && !["0", "[]", "{}"].includes(text));

/** An asset may be given by its symbol. @param {string} typed @param {Assets} assets */
function parsed(typed, assets) {
  const idOf = (/** @type {string} */ name) =>
    Object.values(assets).find(({ symbol }) => symbol.toLowerCase() === name.toLowerCase())
      ?.asset ?? name;
  try {
    return JSON.parse(typed, (key, value) => {
      if (key === "asset" && typeof value === "string") return idOf(value);
      if (key !== "assetScoreDeltas" || value?.constructor !== Object) return value;
      return Object.fromEntries(Object.entries(value).map(([name, delta]) => [idOf(name), delta]));
    });
  } catch (error) {
    throw new FieldError("json", `This is not JSON: ${sentenceOf(error)}.`);
  }
}
