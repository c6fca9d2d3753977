// A field for each kind of planner setting. It shows display units, and sends the API's own.

import { post, sentenceOf } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { refresh } from "../../core/poll.js";
import { Form, numberIn } from "../../ui/form.js";
import { announce } from "../../ui/toast.js";
import { labelOf, withLabels } from "./setting-names.js";

/** @import { Field } from "../../ui/form.js" */

export const form = new Form("setting");

/** @type {Map<string, string[]>} */
const listsBeingSaved = new Map();

/** @param {string} path Such as "humanLearning.enabled". @param {unknown} value */
async function change(path, value) {
  const [name = "", inner] = path.split(".");
  await save({ [name]: inner ? { [inner]: value } : value });
}

/** @param {object} patch */
export async function save(patch) {
  /** @type {{ runtimeSyncError: string | null }} */
  const answer = await post("/api/settings", patch).catch((error) => {
    // A complaint that opens with its key is shown at that field, without the key.
    const said = sentenceOf(error);
    throw new Error(said.includes(" is invalid (") ? said : withLabels(said), { cause: error });
  });
  if (answer.runtimeSyncError)
    throw new Error(`Saved, but not in force. ${withLabels(answer.runtimeSyncError)}`);
}

/** The API gives a time's bounds in milliseconds. @param {string} complaint */
const inSeconds = (complaint) =>
  complaint.replace(/(?<=\b(?:to|from|than) )\d+/g, (ms) => `${Number(ms) / 1000} s`);

/** @param {Api.PlannerSettings} settings @param {string} path @returns {unknown} */
const valueAt = (settings, path) =>
  path.split(".").reduce((within, name) => Object(within)[name], /** @type {unknown} */ (settings));

/** @param {Api.PlannerSettings} settings */
export function fieldsFor(settings) {
  /**
   * @param {string} name
   * @param {(typed: string) => unknown} read
   * @param {Partial<Field>} [more]
   */
  const field = (name, read, more) =>
    form.field({
      name,
      label: labelOf(name),
      stored: String(valueAt(settings, name) ?? ""),
      save: (typed) => change(name, read(typed)),
      ...more,
    });

  /** @param {string} name @param {string} [unit] @param {string} [hint] */
  const figure = (name, unit, hint) =>
    field(name, numberIn, {
      unit,
      hint,
      props: { placeholder: name.startsWith("target") ? "None" : "Default", inputmode: "decimal" },
    });

  /** @param {string} name */
  function seconds(name) {
    const ms = valueAt(settings, name);
    return form.field({
      name,
      label: labelOf(name),
      unit: "s",
      stored: typeof ms === "number" ? String(ms / 1000) : "",
      async save(typed) {
        const given = numberIn(typed);
        await change(name, given && Math.round(1000 * given)).catch((error) => {
          throw new Error(inSeconds(sentenceOf(error)), { cause: error });
        });
      },
    });
  }

  /** @param {string} name @param {[string, string][]} options @param {string} [hint] */
  const choice = (name, options, hint) => field(name, (typed) => typed || null, { options, hint });

  /** @param {string} name @param {[string, string][]} [more] */
  const flag = (name, more = []) =>
    field(name, (typed) => (typed ? typed === "true" : null), {
      options: [...more, ["true", "Yes"], ["false", "No"]],
    });

  /** @param {string} name @param {Assets} assets */
  function assetList(name, assets) {
    const label = labelOf(name);
    const stored = /** @type {string[]} */ (
      settings[/** @type {keyof Api.PlannerSettings} */ (name)]
    );
    // Until the poll shows a change, the next one builds on it and not on the list before it.
    if (String(listsBeingSaved.get(name)) === String(stored)) listsBeingSaved.delete(name);
    const listed = listsBeingSaved.get(name) ?? stored;
    async function toggle(/** @type {string} */ id) {
      const wanted = listed.includes(id) ? listed.filter((each) => each !== id) : [...listed, id];
      if (name === "allowedAssets" && !wanted.length) {
        announce('With none ticked the usual asset is staked; use "Never staked".', true);
        return refresh();
      }
      listsBeingSaved.set(name, wanted);
      refresh();
      try {
        await change(name, wanted);
        announce(`${label}: saved.`);
      } catch (error) {
        listsBeingSaved.delete(name);
        announce(sentenceOf(error), true);
      }
      refresh();
    }
    const boxes = [...new Set([...Object.keys(assets), ...listed])].sort().map((id) =>
      h(
        "label.check",
        { key: id },
        h("input", {
          type: "checkbox",
          checked: listed.includes(id),
          onchange: () => toggle(id),
        }),
        assets[id]?.symbol ?? id.slice(0, 8),
      ),
    );
    return h("fieldset", null, h("legend", null, label), h("div.row", null, boxes));
  }

  return { field, figure, seconds, choice, flag, assetList };
}
