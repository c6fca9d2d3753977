// How a duel is run, whatever its market: its depth and its models, with what they are likely to cost.

import { withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { cost, inWords, number } from "../../core/format.js";
import { ONCE, watch } from "../../core/poll.js";
import { redraw } from "../../core/redraw.js";
import { disclosure } from "../../ui/parts.js";

/** @import { Form } from "../../ui/form.js" */

const MOST_TURNS = 100;
const ROLES = ["bull", "bear", "judge"];
const FURTHER_JUDGES = ["second_judge", "third_judge"];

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

  draw() {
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
    return [
      form.field({
        name: "depth",
        label: "Depth",
        stored: usual.default,
        options: (data ?? usual).depths.map((each) => [
          each.depth,
          inWords(each.depth) + (data ? ` · ${likely(each)}` : ""),
        ]),
        hint: stepsAndWorstCase(usual.depths.find((each) => each.depth === depth)),
      }),
      disclosure(
        isUsual || !data ? "Choose models" : `Models: ${data.models}`,
        modelFields(form, depth, usual.models, reprice),
        error && h("p.problem", { role: "alert" }, error),
      ),
    ];
  }
}

/** @param {Api.LikelyCost | undefined} depth */
const stepsAndWorstCase = (depth) =>
  depth && [depth.steps, depth.worst_usd ? ` At worst about ${cost(depth.worst_usd)}.` : null];

/** @param {Api.LikelyCost} depth */
function likely({ model_calls, tokens, cost_usd, is_price_assumed, own_median_usd }) {
  if (!model_calls) return "free, with no model";
  if (own_median_usd !== null) return `about ${cost(own_median_usd)}, your median`;
  if (cost_usd === null) return `about ${number(tokens)} tokens`;
  return `about ${cost(cost_usd)}${is_price_assumed ? ", at an assumed price" : ""}`;
}
