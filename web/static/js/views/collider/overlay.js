// An overlay in dollars and hole names: what it does, and a form for it.

import { h } from "../../core/dom.js";
import { moment, short, signed } from "../../core/format.js";
import { FieldError, Form, numberIn } from "../../ui/form.js";
import { hole } from "./labels.js";
import { dollars } from "./setting-names.js";

const POINTS_PER_USD = 1000;
/** @type {Record<string, string>} */
const SOURCES = {
  grid: "the search's own throws",
  history: "throws from past games",
  manual: "people's throws",
  manager: "the candidate set's throws",
  "copy-seed": "copies of winners",
};
const form = new Form("overlay-terms");

/** @param {number} value */
const withSign = (value) => (value > 0 ? "+" : "") + dollars(value);

/** Returns the points for each type of hole, from all three fields that give any. @param {Api.Overlay | null} overlay */
function pointsByHole(overlay) {
  const points = new Map(Object.entries(overlay?.holeTypeScoreDeltas ?? {}));
  /** @param {number[]} types @param {number} more */
  function add(types, more) {
    for (const type of new Set(types)) points.set(`${type}`, (points.get(`${type}`) ?? 0) + more);
  }
  if (overlay) {
    add(overlay.preferredHoleTypes, overlay.preferredHoleTypeBonus);
    add(overlay.blockedHoleTypes, overlay.blockedHoleTypePenalty);
  }
  return points;
}

/** Returns each part that has an effect, in words. @param {Api.Overlay} overlay @param {Assets} assets @returns {[string, string][]} */
export function overlayTerms(overlay, assets) {
  /** @param {[string, number | undefined][]} entries @param {(key: string) => string} name @returns {[string, string][]} */
  const worth = (entries, name) =>
    entries.flatMap(([key, points]) =>
      points ? [[name(key), withSign(points / POINTS_PER_USD)]] : [],
    );
  const { pnlBiasUsd, winnerValuePctBias, expiresAt } = overlay;
  const rest = Object.entries({
    "Shown profit": pnlBiasUsd ? withSign(pnlBiasUsd) : "",
    "Shown chance to win": winnerValuePctBias ? `${signed(winnerValuePctBias, 1)} points` : "",
    Expires: expiresAt ? moment(expiresAt) : "",
  });
  return [
    ...worth([...pointsByHole(overlay)], (type) => `Hole ${hole(Number(type))}`),
    ...worth(
      Object.entries(overlay.assetScoreDeltas),
      (id) => `Staking ${assets[id]?.symbol ?? short(id)}`,
    ),
    ...worth(Object.entries(overlay.candidateSourceScoreDeltas), (key) => `For ${SOURCES[key]}`),
    ...worth(Object.entries(overlay.candidateScoreDeltas), (hash) => `Candidate ${hash}`),
    ...rest.filter(([, text]) => text),
  ];
}

/**
 * A form that changes the holes, the assets and the expiry, and keeps the rest.
 * @param {Api.Overlay | null} current
 * @param {Api.PlannerView} planner
 * @param {Assets} assets
 * @param {(overlay: object) => Promise<void>} send
 */
export function overlayForm(current, { holeNames }, assets, send) {
  const [points, byAsset] = [pointsByHole(current), current?.assetScoreDeltas ?? {}];
  const types = [...new Set([...Object.keys(holeNames), ...points.keys()])];
  const ids = [...new Set([...Object.keys(assets), ...Object.keys(byAsset)])];
  /** @param {string[]} names */
  const typedPoints = (names) =>
    Object.fromEntries(
      names
        .map((name) => [name, (numberIn(form.value(name), name) ?? 0) * POINTS_PER_USD])
        .filter(([, typed]) => typed),
    );
  async function save() {
    const typed = form.value("expiresAt");
    const expiresAt = form.isEdited("expiresAt")
      ? typed && new Date(typed).toISOString()
      : current?.expiresAt;
    if (expiresAt && new Date(expiresAt) <= new Date())
      throw new FieldError("expiresAt", "That time has passed. Leave it blank for no end.");
    await send({
      ...current,
      updatedAt: undefined,
      preferredHoleTypes: [],
      blockedHoleTypes: [],
      holeTypeScoreDeltas: typedPoints(types),
      assetScoreDeltas: typedPoints(ids),
      expiresAt: expiresAt || null,
    });
    form.clearSent();
  }
  /** @param {string} name @param {string} label @param {number | undefined} stored */
  const worth = (name, label, stored) =>
    form.field({
      name,
      label,
      unit: "USD",
      stored: stored ? String(stored / POINTS_PER_USD) : "",
      props: { placeholder: "0" },
    });
  return form.element(
    save,
    { class: "stack tight" },
    h(
      "p.note",
      null,
      "Rank a throw as if it were worth this much more. Use a minus sign to avoid a hole or an asset.",
    ),
    h(
      "div.fields.narrow",
      null,
      types.map((type) => worth(type, `Hole ${hole(Number(type))}`, points.get(type))),
      ids.map((id) => worth(id, `Staking ${assets[id]?.symbol ?? short(id)}`, byAsset[id])),
    ),
    form.field({
      name: "expiresAt",
      label: "Expires",
      stored: current?.expiresAt ? onLocalClock(current.expiresAt) : "",
      hint: "Blank is never.",
      props: { type: "datetime-local" },
    }),
    h("div.row", null, form.submitButton("Save the overlay", "primary small")),
  );
}

/** Returns a time as a `datetime-local` field holds it. @param {string} time */
function onLocalClock(time) {
  const date = new Date(time);
  return new Date(date.getTime() - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 16);
}
