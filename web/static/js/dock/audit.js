import { withQuery } from "../core/api.js";
import { h } from "../core/dom.js";
import { inWords, moment } from "../core/format.js";
import { watch } from "../core/poll.js";
import { command } from "../ui/buttons.js";
import { badge, disclosure, empty, when } from "../ui/parts.js";
import { Pager } from "../ui/table.js";
import { difference } from "./difference.js";
import { LLM, tell } from "./llm.js";
import { begunDuel } from "./proposal.js";

const pager = new Pager(15);

export function audit() {
  /** @type {Resource<Api.AuditRows>} */
  const page = watch(withQuery(`${LLM}/audit`, pager.query));
  return [
    when(page, ({ rows, revertible }) =>
      rows.length
        ? h(
            "ol.feed",
            null,
            pager.shown(rows).map((row) => entry(row, revertible)),
          )
        : empty("Nothing in the audit yet", "Each proposal, and each decision on one, stays here."),
    ),
    pager.controls(page.data?.rows),
  ];
}

/** @param {Api.AuditEntry} row @param {string[]} revertible */
const entry = ({ id, actionId, ts, event, title, note, action }, revertible) =>
  h(
    "li",
    { key: id },
    h(
      "div.row.apart",
      null,
      badge(
        inWords(event),
        event.endsWith("failed") ? "bad" : event === "applied" ? "good" : "plain",
      ),
      h("span.note", null, moment(ts)),
    ),
    h("p", null, title),
    note && h("p.note", null, note),
    event.startsWith("revert")
      ? disclosure("The change back", difference({ before: action.after, after: action.before }))
      : disclosure(event === "applied" ? "The change" : "What was proposed", difference(action)),
    event === "applied" && begunDuel(action),
    ["applied", "hidden"].includes(event) &&
      revertible.includes(actionId) &&
      h(
        "div.row",
        null,
        command("Revert", () => tell("revert", { actionId }), {
          key: actionId,
          class: "small",
          done: "Reverted.",
        }),
      ),
  );
