// The overlay and the candidate set: what is in force, and a way to replace each.

import { post, remove, sentenceOf } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { moment } from "../../core/format.js";
import { command } from "../../ui/buttons.js";
import { FieldError, Form } from "../../ui/form.js";
import { badge, card, disclosure, facts } from "../../ui/parts.js";
import { announce } from "../../ui/toast.js";
import { offerForm, offers } from "./candidate-set.js";
import { assetsOf } from "./labels.js";
import { overlayForm, overlayTerms } from "./overlay.js";

const OVERLAY = {
  title: "Overlay",
  note: "It biases the ranking, and never the prediction or a limit.",
  path: "/api/manager/overlay",
  example: '{"preferredHoleTypes": [3]}',
  form: new Form("overlay"),
};
const CANDIDATE_SET = {
  title: "Candidate set",
  note: "Exact throws to consider. Each is simulated like any other.",
  path: "/api/manager/candidate-set",
  example:
    '{"candidates": [{"x": 600, "y": 150, "angleDeg": 90, "speedPct": 60, "spinPct": 0, "asset": "USDC", "amount": "2000000"}]}',
  form: new Form("candidate-set"),
};

/** @param {Api.ManagerState} state */
export function steering(state) {
  const { overlay, managerCandidateSet: offered, planner } = state;
  const assets = assetsOf(planner);
  const [setOverlay, setOffers] = [sender(OVERLAY), sender(CANDIDATE_SET)];
  const active = offered && !hasExpired(offered) ? offered : null;
  return h(
    "div.grid",
    null,
    lever(
      OVERLAY,
      overlay,
      assets,
      overlay && facts(overlayTerms(overlay, assets)),
      disclosure(
        "Favour or avoid holes and assets",
        overlayForm(overlay, planner, assets, setOverlay),
      ),
    ),
    lever(
      CANDIDATE_SET,
      offered,
      assets,
      offered && offers(offered, state, !!active, setOffers),
      disclosure("Offer a throw", offerForm(active, state, setOffers)),
    ),
  );
}

/** Returns a function that replaces the overlay or the set, and says so. @param {typeof OVERLAY} kind */
const sender =
  ({ title, path }) =>
  async (/** @type {object} */ given) => {
    await post(path, given);
    const effect = hasExpired(given)
      ? "has expired, so it has no effect"
      : "holds from the next cycle";
    announce(`The ${title.toLowerCase()} ${effect}.`, hasExpired(given));
  };

/** @param {{ expiresAt?: string | null }} steering */
const hasExpired = ({ expiresAt }) => !!expiresAt && new Date(expiresAt) <= new Date();

/** @param {typeof OVERLAY} kind @param {Api.Overlay | Api.CandidateSet | null} current @param {Assets} assets @param {Child} terms @param {Child} editor */
function lever(kind, current, assets, terms, editor) {
  const { title, note, path, example, form } = kind;
  async function save() {
    const given = parsed(form.value("json"), assets);
    await sender(kind)(given).catch((error) => {
      // Every key shares this one field, so the complaint must keep the key's name.
      throw new FieldError(
        "json",
        sentenceOf(error).replace(/^The body is invalid \((.*)\)/s, "$1"),
      );
    });
    form.clearSent();
  }
  return card(
    { title, note, aside: standing(current) },
    current && [
      terms,
      current.notes.map((text) => h("p.prose.muted", null, text)),
      h(
        "div.row.apart",
        null,
        h("p.note.grow", null, `${current.id}, changed ${moment(current.updatedAt)}`),
        command("Clear", () => remove(path), { key: path, class: "small", done: "Cleared." }),
      ),
    ],
    editor,
    disclosure(
      "Edit as JSON",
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
        h("div.row", null, form.submitButton("Save the JSON", "small")),
      ),
    ),
  );
}

/** @param {Api.Overlay | Api.CandidateSet | null} current */
function standing(current) {
  if (!current) return badge("None");
  return hasExpired(current) ? badge("Expired", "warn", "clock") : badge("Active", "good", "check");
}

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
