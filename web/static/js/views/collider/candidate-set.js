// The candidate set: its throws in words, what becomes of each, and a form that adds one.

import { ask } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted, moment, number, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { amount } from "../../core/units.js";
import { command } from "../../ui/buttons.js";
import { FieldError, Form, numberIn } from "../../ui/form.js";
import { badge } from "../../ui/parts.js";
import { assetsOf, inPlainWords } from "./labels.js";

const APPRAISAL = "/api/manager/appraisal";
const CHECKED_EVERY_MS = 15_000;
/** @type {Record<string, { label: string, unit: string, stored?: string, hint?: string }>} */
const CONTROLS = {
  x: { label: "From the left", unit: "px" },
  y: { label: "From the top", unit: "px" },
  angleDeg: { label: "Angle", unit: "°", stored: "90", hint: "90 is straight down." },
  speedPct: { label: "Speed", unit: "%", stored: "50" },
  spinPct: { label: "Spin", unit: "%", stored: "0" },
};
const form = new Form("offer");

/** @typedef {(set: object) => Promise<void>} Send */

/** @param {Api.ManagerState} state @returns {Api.Appraisal | undefined} */
const appraisalOf = ({ planner, managerCandidateSet: offered }) =>
  planner.running && !planner.problem
    ? /** @type {Resource<Api.Appraisal>} */ (
        watch(APPRAISAL, CHECKED_EVERY_MS, offered?.updatedAt)
      ).data
    : undefined;

/** @param {Api.CandidateSpec | Api.FutureThrow} spec @param {Api.ManagerState} state */
function throwInWords({ x, y, angleDeg, speedPct, spinPct, asset, amount: units }, state) {
  const price = appraisalOf(state)?.usdPerUnit[asset];
  const tokens = amount(units, assetsOf(state.planner)[asset]);
  const stake = price ? `${usd(Number(units) * price)} (${tokens})` : tokens;
  return `${stake} from ${x}, ${y} at ${angleDeg}°, speed ${speedPct}%, spin ${spinPct}%`;
}

/** Returns each throw, and each imagined one after it, in words. @param {Api.CandidateSet} offered @param {Api.ManagerState} state @returns {[string, string][]} */
export function candidateTerms({ candidates, expiresAt }, state) {
  /** @param {string} name @param {Api.CandidateSpec | Api.FutureThrow} spec @returns {[string, string]} */
  const term = (name, spec) => [name, throwInWords(spec, state) + (spec.enabled ? "" : ", off")];
  const terms = candidates.flatMap((spec, at) => [
    term(`Throw ${at + 1}`, spec),
    ...spec.futureScenarios.flatMap(({ futureThrows, weight }, scenario) =>
      futureThrows.map((later, nth) =>
        term(
          `Throw ${at + 1}, scenario ${scenario + 1} (weight ${weight}), imagined throw ${nth + 1}`,
          later,
        ),
      ),
    ),
  ]);
  return expiresAt ? [...terms, ["Expires", moment(expiresAt)]] : terms;
}

/** @param {Api.CandidateSet} offered @param {Api.ManagerState} state @param {boolean} isActive @param {Send} send */
export function offers(offered, state, isActive, send) {
  const { candidates, updatedAt } = offered;
  const search = state.latestCandidates;
  const ranked = search?.managerCandidateSet?.updatedAt === updatedAt ? search.candidates : [];
  /** @param {Api.CandidateSpec} spec */
  function fate({ id, enabled }) {
    if (!enabled) return badge("Switched off");
    const { refusals = [], movedTo = {} } =
      appraisalOf(state)?.candidates.find((each) => each.id === id) ?? {};
    if (refusals.length)
      return [badge("Refused", "bad"), h("p.note", null, inPlainWords(refusals))];
    const place = ranked.find((each) => each.candidate.tags?.includes(`manager-candidate:${id}`));
    const moves = Object.entries(movedTo).map(
      ([name, value]) => `${CONTROLS[name]?.label.toLowerCase()} ${number(value)}`,
    );
    return [
      place ? badge(`Ranked ${place.rank}`, "good") : badge("Not searched yet"),
      moves.length > 0 &&
        h("p.note", null, `It is outside the board's bounds, so it is moved: ${moves.join(", ")}.`),
    ];
  }
  /** @param {Api.CandidateSpec} spec @param {number} at */
  function item(spec, at) {
    const others = candidates.filter((each) => each !== spec);
    const remove = () => send({ ...offered, updatedAt: undefined, candidates: others });
    const scenarios = spec.futureScenarios.length;
    return h(
      "li",
      { key: spec.id },
      h(
        "div.row.apart",
        null,
        h("strong", null, spec.label || `Throw ${at + 1}`),
        command("Remove", remove, { key: spec.id, class: "quiet small" }),
      ),
      h(
        "p",
        null,
        throwInWords(spec, state),
        scenarios > 0 && `; ${counted(scenarios, "scenario")}`,
      ),
      isActive && h("div", null, fate(spec)),
    );
  }
  return h("ol.feed", null, candidates.map(item));
}

/** @param {Api.CandidateSet | null} kept The set that a new throw joins. @param {Api.ManagerState} state @param {Send} send */
export function offerForm(kept, state, send) {
  /** @param {string} name */
  function required(name) {
    const typed = numberIn(form.value(name), name);
    if (typed === null) throw new FieldError(name, "Enter a number.");
    return typed;
  }
  async function add() {
    const controls = Object.fromEntries(Object.keys(CONTROLS).map((key) => [key, required(key)]));
    const [stake, asset] = [required("stake"), form.value("asset")];
    const price = /** @type {Api.Appraisal} */ (await ask(APPRAISAL)).usdPerUnit[asset];
    if (!price) throw new FieldError("asset", "No game in play gives it a price yet.");
    // Rounded down, so that a stake at a limit stays within it.
    const units = Math.floor(Number((stake / price).toPrecision(12)));
    if (units <= 0) throw new FieldError("stake", "Enter more than 0.");
    const earlier = kept?.candidates ?? [];
    const id = `throw-${Date.now().toString(36)}`;
    const added = { id, ...controls, asset, amount: BigInt(units).toString() };
    await send({ ...kept, updatedAt: undefined, candidates: [...earlier, added] });
    form.clearSent();
  }
  return form.element(
    add,
    { class: "stack tight" },
    h(
      "div.fields.narrow",
      null,
      form.field({ name: "stake", label: "Stake", unit: "USD", props: { inputmode: "decimal" } }),
      form.field({
        name: "asset",
        label: "Paid in",
        stored: state.runtime?.asset,
        options: Object.values(assetsOf(state.planner)).map(({ asset, symbol }) => [asset, symbol]),
      }),
      Object.entries(CONTROLS).map(([name, field]) => form.field({ name, ...field })),
    ),
    h("div.row", null, form.submitButton("Add the throw", "primary small")),
  );
}
