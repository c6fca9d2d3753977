// How a duel is run, whatever its market: its depth and its models, with what they are likely to cost.

import { hrefTo } from "../../core/address.js";
import { withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { cost, inWords, number } from "../../core/format.js";
import { ONCE, watch } from "../../core/poll.js";
import { redraw } from "../../core/redraw.js";
import { setup } from "../../core/state.js";
import { disclosure, notice } from "../../ui/parts.js";

/** @import { Form } from "../../ui/form.js" */

const MOST_TURNS = 100;
const ROLES = ["bull", "bear", "judge"];
const FURTHER_JUDGES = ["second_judge", "third_judge"];
const WORK = {
  quick: "Quick only debates, with no research.",
  standard: "Standard researches, debates, and checks the result against the price.",
  deep: "Deep researches more, checks the facts, and asks three judges.",
};

/** Returns the depths' names, or none until the gateway has answered. */
export const depthNames = () => costsWith().data?.depths.map(({ depth }) => depth) ?? [];

/** Returns what a depth's answer cannot be, if anything. @param {string} depth Blank for the usual. */
export function caveatOf(depth) {
  const { data } = costsWith();
  return data?.depths.find((each) => each.depth === (depth || data.default))?.caveat;
}

/** @param {object} [options] @returns {Resource<Api.DepthCosts>} */
const costsWith = (options) => watch(withQuery("/api/depths", { ...options }), ONCE);

/** @param {string} depth */
const rolesAt = (depth) => (depth === "deep" ? [...ROLES, ...FURTHER_JUDGES] : ROLES);

/** The models that were typed in. @param {Form} form @param {string} depth */
export function modelsIn(form, depth) {
  const names = ["model", ...rolesAt(depth).map((role) => `${role}_model`)];
  return Object.fromEntries(
    names.map((name) => [name, form.value(name).trim()]).filter(([, typed]) => typed),
  );
}

/** @param {Form} form @param {string} depth @param {string} usual @param {() => void} [onchange] */
export function modelFields(form, depth, usual, onchange = undefined) {
  const list = `${form.id}-models`;
  const props = { list, onchange, spellcheck: "false", autocapitalize: "none" };
  const own = (/** @type {string} */ role) =>
    form.field({
      name: `${role}_model`,
      label: `${inWords(role)}'s model`,
      props: { ...props, placeholder: "The same" },
    });
  return [
    form.field({
      name: "model",
      label: "Model",
      hint: `Leave it blank for ${usual}.`,
      props: { ...props, placeholder: "provider:model" },
    }),
    h("div.fields.wide", null, rolesAt(depth).map(own)),
    h(
      "datalist",
      { id: list },
      costsWith().data?.suggested_models.map((name) => h("option", null, name)),
    ),
  ];
}

export class SetupFields {
  /** The models as they stood when a field was last left, so that no half-typed name is priced. */
  #priced = {};

  /** @param {Form} form */
  constructor(form) {
    this.form = form;
  }

  /** What is left out is the mesh's to choose. */
  values() {
    const depth = this.form.value("depth");
    return { ...(this.form.isEdited("depth") && { depth }), ...modelsIn(this.form, depth) };
  }

  /** @param {Child} [options] The form's other fields that are folded away with the models. */
  draw(options) {
    const { form } = this;
    const usual = costsWith().data;
    if (!usual) return null;
    const depth = form.value("depth") || usual.default;
    const isUsual = !Object.keys(modelsIn(form, depth)).length;
    const turns = Number(form.value("turns"));
    const isPlausible = Number.isInteger(turns) && turns >= 2 && turns <= MOST_TURNS;
    const { data, error } = costsWith({
      ...(!isUsual && this.#priced),
      ...(isPlausible && { turns }),
    });
    const reprice = () => {
      this.#priced = modelsIn(form, "deep");
      redraw();
    };
    const chosen = (data ?? usual).depths.find((each) => each.depth === depth);
    return [
      isUsual && setup().data?.baseline && noModel(),
      form.field({
        name: "depth",
        label: "Depth",
        stored: usual.default,
        options: (data ?? usual).depths.map((each) => [
          each.depth,
          inWords(each.depth) + (data ? ` · ${likely(each)}` : ""),
        ]),
        hint: chosen && workAndWorstCase(chosen),
      }),
      chosen?.caveat && notice("warn", chosen.caveat),
      disclosure(
        isUsual || !data ? "More options" : `More options · Models: ${data.models}`,
        options,
        modelFields(form, depth, usual.models, reprice),
        error && h("p.problem", { role: "alert" }, error),
      ),
    ];
  }
}

const noModel = () =>
  notice(
    "plain",
    "This runs as “baseline, no model”: it is free, but only repeats the price. ",
    h("a", { href: hrefTo("system", "settings") }, "Connect a model"),
    " for a real debate.",
  );

/** @param {Api.LikelyCost} depth */
const workAndWorstCase = ({ depth, worst_usd }) => [
  `How much work a duel does. ${WORK[depth]}`,
  worst_usd ? ` At worst about ${cost(worst_usd)}.` : null,
];

/** @param {Api.LikelyCost} depth */
function likely({ model_calls, tokens, cost_usd, is_price_assumed, own_median_usd }) {
  if (!model_calls) return "free, with no model";
  if (own_median_usd !== null) return `about ${cost(own_median_usd)}, your median`;
  if (cost_usd === null) return `about ${number(tokens)} tokens`;
  return `about ${cost(cost_usd)}${is_price_assumed ? ", at an assumed price" : ""}`;
}
