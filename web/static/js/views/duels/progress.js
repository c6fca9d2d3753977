// What a duel with no verdict is waiting for.

import { h } from "../../core/dom.js";
import { watch } from "../../core/poll.js";
import { icon } from "../../ui/icons.js";
import { badge, card, notice, when } from "../../ui/parts.js";
import { traffic } from "../mesh/traffic.js";

const DEBATERS = ["moderator", "bull", "bear", "judge"];

/** @param {Api.DuelReport} duel @param {string} stage */
export const awaitsNotes = ({ notes }, stage) =>
  notes.some(({ fires, status }) => fires === stage && status === "due");

/** @param {Api.DuelReport} duel */
export function progress(duel) {
  const { notes, turns, planned_turns, status } = duel;
  const asks = (/** @type {string} */ stage) => notes.some(({ fires }) => fires === stage);
  const steps = [
    asks("before_debate") && {
      name: "Specialists' notes",
      isDone: !awaitsNotes(duel, "before_debate"),
    },
    { name: "Openings", isDone: turns.length >= 2 },
    asks("after_openings") && {
      name: "A second search",
      isDone: !awaitsNotes(duel, "after_openings"),
    },
    planned_turns > 2 && { name: "Rebuttals", isDone: turns.length >= planned_turns },
    asks("before_verdict") && { name: "Checks", isDone: !awaitsNotes(duel, "before_verdict") },
    {
      name:
        duel.depth === "deep" && !duel.baseline ? "Three judges' verdicts" : "The judge's verdict",
      isDone: !!duel.deliberation.blind,
    },
    duel.depth !== "quick" &&
      !duel.baseline && { name: "A review, if it is far from the price", isDone: false },
  ].filter((step) => !!step);
  const current = steps.findIndex(({ isDone }) => !isDone);
  const items = steps.map(({ name }, index) => {
    if (index < current) return h("li.done", null, icon("check"), name);
    if (index > current) return h("li", null, icon("clock"), h("span.muted", null, name));
    return status === "running"
      ? h("li.current", { "aria-current": "step" }, icon("clock"), h("strong.thinking", null, name))
      : h("li.failed", null, icon("cross"), h("strong", null, `${name}: not finished`));
  });
  return card(
    { title: "No verdict yet" },
    h("ol.checklist", null, items),
    duel.waiting && notice("warn", duel.waiting),
  );
}

/** @param {Api.DuelReport} duel */
export function wire({ duel_id }) {
  /** @type {Resource<Api.MeshHealth>} */
  const mesh = watch("/api/mesh");
  const lights = DEBATERS.map((name) =>
    mesh.data?.agents.some((agent) => agent.name === name && agent.state === "running")
      ? badge(name, "good", "check")
      : badge(`${name} is down`, "bad", "cross"),
  );
  return card(
    { title: "This duel on the mesh", aside: mesh.data && h("div.row", null, lights) },
    when(mesh, ({ router }) =>
      traffic(router?.traffic.filter(({ thread }) => thread === duel_id) ?? []),
    ),
  );
}
