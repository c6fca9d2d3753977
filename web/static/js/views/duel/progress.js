// How far a duel with no verdict has come.

import { h } from "../../core/dom.js";
import { watch } from "../../core/poll.js";
import { icon } from "../../ui/icons.js";
import { badge, card, notice, when } from "../../ui/parts.js";
import { traffic } from "../system/traffic.js";
import { chanceChart } from "./chance-chart.js";

const DEBATERS = ["moderator", "bull", "bear", "judge"];

/** @param {Api.StepReport} step @param {boolean} isRunning */
function item({ label, status }, isRunning) {
  if (status === "done") return h("li.done", null, icon("check"), label);
  if (status === "skipped") return h("li", null, icon("cross"), `${label}: skipped`);
  if (status === "not_reached") return h("li", null, icon("clock"), h("span.muted", null, label));
  return isRunning
    ? h("li.current", { "aria-current": "step" }, icon("clock"), h("strong.thinking", null, label))
    : h("li.failed", null, icon("cross"), h("strong", null, `${label}: not finished`));
}

/** @param {Api.DuelReport} duel */
export function progress(duel) {
  const items = duel.steps.map((step) => item(step, duel.status === "running"));
  return h(
    "section.card",
    null,
    h(
      "div.verdict-top",
      null,
      h(
        "div.stack",
        null,
        h("h2", null, duel.status === "running" ? "No verdict yet" : "No verdict"),
        h("ol.checklist", null, items),
        duel.waiting && notice("warn", `Delayed. ${duel.waiting}`),
      ),
      chanceChart(duel),
    ),
  );
}

/** @param {Api.DuelReport} duel */
export function meshTraffic({ duel_id }) {
  /** @type {Resource<Api.MeshHealth>} */
  const mesh = watch("/api/mesh");
  const lights = DEBATERS.map((name) =>
    mesh.data?.agents.some(
      (agent) => agent.name === name && ["running", "idle"].includes(agent.state),
    )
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
