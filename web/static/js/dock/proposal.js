// A proposal: what it would change, what a dry run made of that, and the moves open to it.

import { h } from "../core/dom.js";
import { inWords, MISSING, short, signedUsd } from "../core/format.js";
import { focusSoon } from "../core/redraw.js";
import { manager } from "../core/state.js";
import { fromUnits } from "../core/units.js";
import { button, command } from "../ui/buttons.js";
import { FieldError, Form } from "../ui/form.js";
import { badge, code, facts, notice } from "../ui/parts.js";
import { assetsOf } from "../views/collider/labels.js";
import { duelLink } from "../views/duels/badges.js";
import { tell } from "./llm.js";

/** @type {Record<string, Tone>} */
const TONES = { open: "accent", applied: "good", failed: "bad" };
const REPLIES = {
  reject: { label: "Why, if you care to say", submit: "Reject it" },
  guide: { label: "What should it do differently?", submit: "Send guidance" },
};
const form = new Form("reply");
/** @type {{ actionId: string, move: keyof typeof REPLIES } | null} */
let replying = null;

/** @param {Api.Proposal} proposal */
export function proposalCard(proposal) {
  const { id, kind, title, why, status, loosens, dryRun, proposedBy } = proposal;
  return h(
    "article.proposal",
    { key: id },
    h(
      "div.row.apart",
      null,
      h("span.note", null, `${inWords(kind)} · from ${proposedBy}`),
      badge(inWords(status), TONES[status]),
    ),
    h("h3", null, title),
    why && h("p.prose.muted", null, why),
    difference(proposal),
    loosens.length > 0 && notice("warn", `It loosens a money limit: ${loosens.join(", ")}.`),
    dryRun && trial(dryRun),
    status === "applied" && begunDuel(proposal),
    proposal.failure && notice("bad", proposal.failure),
    proposal.rejection && h("p.note", null, `You said: ${proposal.rejection}`),
    proposal.guideMessage && h("p.note", null, `Your guidance: ${proposal.guideMessage}`),
    status === "open" && replying?.actionId === id ? reply(replying) : moves(proposal),
  );
}

/** A duel takes the id of the proposal that began it. @param {Api.Proposal} proposal */
export const begunDuel = ({ id, kind }) =>
  kind === "duel" && h("p", null, duelLink(id, "Open its duel"));

/** Each changed value under its own path, so that a nested one reads as a line. @param {Pick<Api.Proposal, "before" | "after">} change */
export function difference({ before, after }) {
  const { planner, settings } = manager().data ?? {};
  const assets = planner ? assetsOf(planner) : {};
  const read = (/** @type {unknown} */ side) =>
    new Map(leaves(inTokens(side, assets, settings?.asset), ""));
  const [was, is] = [read(before), read(after)];
  const changed = [...new Set([...is.keys(), ...was.keys()])].filter(
    (path) =>
      !path.endsWith(".updatedAt") && (was.get(path) ?? "unset") !== (is.get(path) ?? "unset"),
  );
  const line = (/** @type {string} */ path) =>
    h(
      "li",
      null,
      code(path),
      h(
        "span",
        null,
        was.has(path) ? [h("del", null, was.get(path)), " → "] : "set to ",
        h("ins", null, is.get(path) ?? "unset"),
      ),
    );
  return h("ul.difference", { "aria-label": "What it changes" }, changed.map(line));
}

/**
 * With each amount in tokens, and each asset by its symbol.
 * @param {unknown} value
 * @param {Assets} assets
 * @param {string | undefined} usual The asset of an amount that names none.
 * @returns {unknown}
 */
function inTokens(value, assets, usual) {
  if (typeof value === "string")
    return assets[value] ? `${assets[value].symbol} (${short(value)})` : value;
  if (!value || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((each) => inTokens(each, assets, usual));
  const own = "asset" in value ? String(value.asset) : usual;
  const entries = Object.entries(value).map(([key, inner]) => {
    const named = assets[key];
    const isUnits = named || key === "amount" || key === "reserveBalanceBase";
    const shown =
      isUnits && typeof inner === "string" && /^\d+$/.test(inner)
        ? exactly(inner, named ?? assets[own ?? ""])
        : inTokens(inner, assets, own);
    return [named ? `${named.symbol} (${short(key)})` : key, shown];
  });
  return Object.fromEntries(entries);
}

/** @param {string} units @param {Api.AssetMeta | undefined} asset */
const exactly = (units, asset) =>
  asset ? `${fromUnits(units, asset.decimals)} ${asset.symbol}` : `${units} base units`;

/** @param {unknown} value @param {string} path @returns {[string, string][]} */
function leaves(value, path) {
  if (value === null) return [];
  if (typeof value !== "object") return [[path, String(value)]];
  if (Array.isArray(value) && value.every((each) => typeof each !== "object")) {
    return value.length ? [[path, value.join(", ")]] : [];
  }
  return Object.entries(value).flatMap(([key, inner]) =>
    leaves(inner, path ? `${path}.${key}` : key),
  );
}

/** @param {Api.DryRunResult | Api.NoDryRun} run */
function trial(run) {
  if ("unavailable" in run) return h("p.note", null, `No dry run: ${run.unavailable}`);
  const outcome = (
    /** @type {Api.DryRunChoice} */ { eligibilityCode, candidateHash, expectedGainUsd },
  ) =>
    `${eligibilityCode} · ${candidateHash ? short(candidateHash) : MISSING} · ${signedUsd(expectedGainUsd)}`;
  return h(
    "div",
    null,
    h(
      "p.note",
      null,
      `Dry run on ${run.board}: ${run.sameThrow ? "the same throw" : "a different throw"}, `,
      `${signedUsd(run.expectedGainChangeUsd)} in expected gain.`,
    ),
    facts([
      ["Without it", outcome(run.before)],
      ["With it", outcome(run.after)],
    ]),
  );
}

/** @param {Api.Proposal} proposal */
function moves({ id: actionId, status, kind }) {
  /** @param {string} label @param {string} done @param {string} [look] */
  const move = (label, done, look = "") =>
    command(label, () => tell(label.toLowerCase(), { actionId }), {
      key: `${label} ${actionId}`,
      class: `small ${look}`,
      done,
    });
  /** @param {keyof typeof REPLIES} name */
  const opener = (name) =>
    button(
      inWords(name),
      () => {
        replying = { actionId, move: name };
        form.clear();
        focusSoon("reply-message");
      },
      { class: "small" },
    );
  const isResolved = ["applied", "reverted", "rejected", "failed"].includes(status);
  return h(
    "div.row",
    null,
    status === "open" && [move("Apply", "Applied.", "primary"), opener("reject"), opener("guide")],
    status === "applied" && !["duel", "autopilot"].includes(kind) && move("Revert", "Reverted."),
    isResolved && move("Hide", "Hidden. The audit keeps it.", "quiet"),
  );
}

/** @param {NonNullable<typeof replying>} decision */
function reply({ actionId, move }) {
  const close = () => {
    replying = null;
  };
  async function send() {
    const message = form.value("message").trim();
    if (move === "guide" && !message) throw new FieldError("message", "Write your guidance first.");
    await tell(
      move,
      move === "guide" ? { actionId, message } : { actionId, note: message || null },
    );
    close();
  }
  return form.element(
    send,
    { class: "stack tight", blames: "message" },
    form.field({ name: "message", label: REPLIES[move].label, rows: 2 }),
    h(
      "div.row",
      null,
      form.submitButton(REPLIES[move].submit, "primary small"),
      button("Cancel", close, { class: "quiet small" }),
    ),
  );
}
