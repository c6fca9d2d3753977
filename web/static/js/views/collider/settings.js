import { h } from "../../core/dom.js";
import { inWords, number } from "../../core/format.js";
import { fromUnits, toUnits } from "../../core/units.js";
import { numberIn } from "../../ui/form.js";
import { card, code, disclosure, empty, facts } from "../../ui/parts.js";
import { reserveField } from "./bank.js";
import { setUp } from "./first-visit.js";
import { assetsOf } from "./labels.js";
import { fieldsFor, form, save } from "./setting-fields.js";
import { labelOf, STRATEGIES, strategyName, styleName } from "./setting-names.js";

/** @type {[string, string]} */
const LEFT_TO_STYLE = ["", "The style's own"];

/** @param {string} title @param {Child[]} fields */
const group = (title, ...fields) => card({ title }, h("div.fields", null, fields));

/** @param {Api.ManagerState} state */
export function settings({ runtime: inForce, onboarding, profile, planner }) {
  if (!inForce || !onboarding || !profile) {
    return empty(
      "The settings cannot be shown",
      "Fix the planner's settings file, and they will be back.",
    );
  }
  const { figure, choice } = fieldsFor(inForce);
  return [
    card(
      {
        title: "Style and limits",
        note: "Each is saved when you leave it, and holds from the next cycle. A blank restores the default.",
      },
      h(
        "div.fields",
        null,
        choice(
          "doctrinePack",
          onboarding.starterStyles.map(({ doctrinePack: id }) => [id, styleName(id) ?? id]),
          profile.doctrineSummary,
        ),
        figure("stopLossUsd", "USD", "For a session. Counts open stakes as lost."),
        figure("minThrowUsd", "USD"),
        figure("maxThrowUsd", "USD", "Never more than the hard cap."),
        figure("maxSingleThrowUsd", "USD"),
        figure("maxGameExposureUsd", "USD"),
      ),
    ),
    disclosure("All other settings", others(inForce, profile, planner), setUp(onboarding, planner)),
  ];
}

/** @param {Api.PlannerSettings} inForce @param {Api.Profile} profile @param {Api.PlannerView} planner */
function others(inForce, profile, planner) {
  const { figure, seconds, flag, field } = fieldsFor(inForce);
  return [
    group(
      "More limits",
      figure("minGameStakeUsd", "USD"),
      figure("maxThrowsPerGame"),
      figure("maxThrowsPerSession"),
      figure("targetProfitUsd", "USD"),
      figure("targetBalanceUsd", "USD"),
    ),
    style(inForce, profile),
    holdings(inForce, assetsOf(planner)),
    group(
      "Search and pace",
      figure("maxCandidates"),
      seconds("maxMs"),
      seconds("pollMs"),
      seconds("minMillisBetweenLiveThrows"),
      figure("baselineResetThrows"),
      figure("monitorPort", "", "From the next start."),
    ),
    group(
      "Learning from people",
      flag("humanLearning.enabled"),
      flag("humanLearning.learnOwnManualThrows"),
      figure("humanLearning.maxSeedsPerCycle"),
      field("humanLearning.addresses", (typed) => typed.split(/[\s,]+/).filter(Boolean), {
        hint: "Separated by commas.",
      }),
    ),
    card(
      {
        title: "Where it plays",
        note: "These decide whose money is staked, so they are set only in the planner's settings file, or when Oddsmesh is started.",
      },
      facts([
        ["Chain", inForce.rpc ? code(inForce.rpc) : "The practice arena"],
        ["Engine", inForce.wasm ? code(inForce.wasm) : "The practice engine"],
        ["Address", inForce.user && code(inForce.user)],
      ]),
    ),
  ];
}

/** @param {Api.PlannerSettings} inForce @param {Api.Profile} profile */
function style(inForce, profile) {
  const { choice, flag, field } = fieldsFor(inForce);
  const weights = /** @type {Record<string, number | null>} */ (inForce.goalWeights ?? {});
  const scale = Object.values(weights).some((each) => (each ?? 0) > 1) ? 1 : 100;
  const shown = (/** @type {number | null | undefined} */ weight) =>
    typeof weight === "number" ? String(Number((weight * scale).toFixed(6))) : "";
  const strategies = new Set(STRATEGIES.keys());
  if (inForce.customStrategy) strategies.add(inForce.customStrategy);
  const risks = ["defensive", "balanced", "aggressive"];
  return card(
    { title: "Changes to the style" },
    h(
      "div.fields",
      null,
      choice("riskMode", [
        LEFT_TO_STYLE,
        ...risks.map((mode) => /** @type {[string, string]} */ ([mode, inWords(mode)])),
      ]),
      choice("customStrategy", [
        LEFT_TO_STYLE,
        ...[...strategies].map(
          (name) => /** @type {[string, string]} */ ([name, strategyName(name)]),
        ),
      ]),
      flag("copySlammerWhenSameHoleType", [LEFT_TO_STYLE]),
    ),
    h(
      "div.fields",
      null,
      Object.keys(profile.goalWeights).map((goal) =>
        field(`goalWeights.${goal}`, weightIn, {
          stored: shown(weights[goal]),
          hint: `${number(profile.goalWeightsPct[/** @type {keyof Api.GoalWeights} */ (goal)])}% of the mix`,
          props: { placeholder: LEFT_TO_STYLE[1], inputmode: "decimal" },
        }),
      ),
    ),
  );
}

/** The API would read 1 or less as a fraction of the whole. @param {string} typed */
function weightIn(typed) {
  const weight = numberIn(typed);
  if (weight && weight <= 1) throw new Error("Enter 0, or more than 1: weights are out of 100.");
  return weight;
}

/**
 * The same number of tokens, since base units mean nothing across assets.
 * @param {Api.AssetMeta | undefined} to
 * @param {Api.AssetMeta | undefined} from
 * @param {string} units
 */
function asManyOf(to, from, units) {
  if (!to || !from) throw new Error("The chain has not said how this asset is counted.");
  const scaled = (BigInt(units) * 10n ** BigInt(to.decimals)) / 10n ** BigInt(from.decimals);
  return String(scaled || 1n);
}

/** @param {Api.PlannerSettings} inForce @param {Assets} assets */
function holdings(inForce, assets) {
  const { field, assetList } = fieldsFor(inForce);
  const known = Object.values(assets);
  const usual = assets[inForce.asset];
  return card(
    { title: "Assets" },
    h(
      "div.fields",
      null,
      form.field({
        name: "asset",
        label: labelOf("asset"),
        stored: inForce.asset,
        options: known.map(({ asset, symbol }) => [asset, symbol]),
        save: (asset) => save({ asset, amount: asManyOf(assets[asset], usual, inForce.amount) }),
      }),
      usual &&
        field("amount", (typed) => (typed ? toUnits(typed, usual.decimals) : null), {
          unit: usual.symbol,
          stored: fromUnits(inForce.amount, usual.decimals),
          hint: "If no smallest throw is set.",
        }),
      known.map((asset) => reserveField(form, asset, inForce)),
    ),
    h(
      "div.fields",
      null,
      assetList("allowedAssets", assets),
      assetList("blockedAssets", assets),
      assetList("keepAssets", assets),
      assetList("disposeAssets", assets),
    ),
  );
}
