// How a duel's standing is shown, wherever it is listed.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { inWords } from "../../core/format.js";
import { badge } from "../../ui/parts.js";

/** @param {string} position @param {boolean} isProven */
export function positionBadge(position, isProven) {
  if (position === "neutral") return badge("Neutral");
  const [tone, sign] = /** @type {[Tone, "up" | "down"]} */ (
    position.endsWith("YES") ? ["bull", "up"] : ["bear", "down"]
  );
  return [badge(inWords(position), tone, sign), !isProven && h("p.note", null, "unproven")];
}

/** @param {string} status */
export function statusBadge(status) {
  if (status === "running") return badge("Running", "accent", "clock");
  return status === "done"
    ? badge("Done", "good", "check")
    : badge(inWords(status), "bad", "cross");
}

/** @param {string} model */
export const modelName = (model) => (model === "baseline" ? "baseline, no model" : model);

/** @param {string} duelId @param {Child} text */
export const duelLink = (duelId, text) => h("a", { href: hrefTo("duels", duelId) }, text);
