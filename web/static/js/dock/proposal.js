// A proposal: what it would change, what a dry run made of that, and the moves open to it.

import { h } from "../core/dom.js";
import { inWords, MISSING, short, signedUsd } from "../core/format.js";
import { focusSoon } from "../core/redraw.js";
import { button, command } from "../ui/buttons.js";
import { duelLink } from "../ui/duel-badges.js";
import { FieldError, Form } from "../ui/form.js";
import { badge, facts, notice } from "../ui/parts.js";
import { labelOf, withLabels } from "../views/collider/setting-names.js";
import { difference } from "./difference.js";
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
      h(
        "span.note",
        null,
        `${kind === "settings_patch" ? "Settings" : inWords(kind)} · from ${proposedBy}`,
      ),
      badge(inWords(status), TONES[status]),
    ),
    h("h3", null, title),
    why && h("p.prose.muted", null, why),
    difference(proposal),
    loosens.length > 0 &&
      notice("warn", `It loosens a money limit: ${loosens.map(labelOf).join(", ")}.`),
    dryRun && trial(dryRun),
    status === "applied" && begunDuel(proposal),
    proposal.failure && notice("bad", withLabels(proposal.failure)),
    proposal.rejection && h("p.note", null, `You said: ${proposal.rejection}`),
    proposal.guideMessage && h("p.note", null, `Your guidance: ${proposal.guideMessage}`),
    status === "open" && replying?.actionId === id ? reply(replying) : moves(proposal),
  );
}

/** A duel takes the id of the proposal that began it. @param {Api.Proposal} proposal */
export const begunDuel = ({ id, kind }) =>
  kind === "duel" && h("p", null, duelLink(id, "Open its duel"));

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
      `${signedUsd(run.expectedGainChangeUsd)} in simulated gain.`,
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
  const canRevert = status === "applied" && !["duel", "autopilot"].includes(kind);
  const isResolved = ["applied", "reverted", "rejected", "failed"].includes(status);
  return h(
    "div.row",
    null,
    status === "open" && [move("Apply", "Applied.", "primary"), opener("reject"), opener("guide")],
    canRevert && move("Revert", "Reverted."),
    isResolved &&
      move(
        "Hide",
        canRevert ? "Hidden. You can still revert it under Audit." : "Hidden. The audit keeps it.",
        "quiet",
      ),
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
