// The autopilot's forecasters. Two or more are a league.

import { h } from "../../../core/dom.js";
import { inWords } from "../../../core/format.js";
import { depthNames } from "../../markets/setup-fields.js";

/** @import { Form } from "../../../ui/form.js" */

const MOST = 8;
const FEWEST_ROWS = 2;
const PARTS = ["model", "depth"];

/** @typedef {Record<string, unknown>} Entrant */

/** @param {number} row @param {string} part */
const nameOf = (row, part) => `forecaster_${row}_${part}`;

/** @param {Api.AutopilotStatus["order"]} order */
const stored = ({ forecasters }) =>
  /** @type {Entrant[]} */ (Array.isArray(forecasters) ? forecasters : []);

/** @param {number} length */
const rows = (length) => Array.from({ length }, (_, row) => row);

/**
 * As a part of the order, which is empty if none was edited. A role's own model is kept.
 * @param {Form} form @param {Api.AutopilotStatus["order"]} order
 */
export function forecastersIn(form, order) {
  const isEdited = (/** @type {number} */ row) =>
    PARTS.some((part) => form.isEdited(nameOf(row, part)));
  if (!rows(MOST).some(isEdited)) return {};
  const forecasters = rows(MOST).flatMap((row) => {
    if (!isEdited(row)) return stored(order)[row] ?? [];
    const typed = PARTS.map((part) => [part, form.value(nameOf(row, part)).trim() || null]);
    const isBlank = typed.every(([, value]) => !value);
    return isBlank ? [] : { ...stored(order)[row], ...Object.fromEntries(typed) };
  });
  return { forecasters };
}

/** There is always a blank row to add one in. @param {Form} form @param {Api.AutopilotStatus["order"]} order */
export function forecasterFields(form, order) {
  const league = stored(order);
  const filled = rows(MOST).filter(
    (row) => league[row] || PARTS.some((part) => form.isEdited(nameOf(row, part))),
  );
  const shown = Math.min(Math.max(FEWEST_ROWS, ...filled.map((row) => row + 2)), MOST);
  return [
    h(
      "p.note",
      null,
      "Leave these blank for the usual model. Two or more share the budget and forecast the same events, and Record compares them.",
    ),
    rows(shown).map((row) =>
      h(
        "div.fields",
        { key: row },
        form.field({
          name: nameOf(row, "model"),
          label: `Forecaster ${row + 1}'s model`,
          stored: String(league[row]?.model ?? ""),
          props: { placeholder: "provider:model", spellcheck: "false", autocapitalize: "none" },
        }),
        form.field({
          name: nameOf(row, "depth"),
          label: `Forecaster ${row + 1}'s depth`,
          stored: String(league[row]?.depth ?? ""),
          options: ["", ...depthNames()].map((depth) => [depth, inWords(depth) || "As above"]),
        }),
      ),
    ),
  ];
}
