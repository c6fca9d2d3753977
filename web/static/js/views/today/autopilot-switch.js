// The autopilot's switch, with what it may cost in a day.

import { hrefTo } from "../../core/address.js";
import { post, remove } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { cost, moment, number, usd } from "../../core/format.js";
import { setup } from "../../core/state.js";
import { command } from "../../ui/buttons.js";
import { badge, card } from "../../ui/parts.js";

const PATH = "/api/autopilot";

/** @param {Api.AutopilotStatus} status */
export function autopilotSwitch(status) {
  const isOn = status.state !== "off";
  return card(
    {
      title: ["Autopilot ", badge(isOn ? "On" : "Off", isOn ? "good" : "plain")],
      note: "It runs duels by itself, within a daily budget, to find out whether your forecaster beats the price.",
      aside: isOn
        ? command("Switch off", () => remove(PATH), { done: "The autopilot is off." })
        : command("Switch on", () => post(PATH), { done: "The autopilot is on." }),
    },
    h(
      "p",
      null,
      isOn ? soFar(status) : ifSwitchedOn(status),
      " ",
      h("a", { href: hrefTo("today", "autopilot") }, "Its budget and choices"),
    ),
  );
}

const FREE = "With no model connected it makes only simple forecasts, which cost nothing.";

/** @param {Api.AutopilotStatus} status */
function ifSwitchedOn({ budget, daily_cap, order }) {
  if (setup().data?.baseline && !order.model && !order.forecasters) return FREE;
  return [
    "It would spend up to ",
    h("strong", null, `${usd(budget?.usd ?? daily_cap.usd / 2)} a day`),
    " on models.",
  ];
}

/** @param {Api.AutopilotStatus} status */
function soFar({ spent_today: spent, budget, next_at, paid_for }) {
  if (!Object.keys(paid_for).length) return FREE;
  const used =
    spent.unpriced_tokens && !spent.priced_usd
      ? `${number(spent.unpriced_tokens)} of ${number(budget?.tokens)} tokens`
      : `${cost(spent.priced_usd)} of ${usd(budget?.usd)}`;
  const isLater = next_at && new Date(next_at) > new Date();
  return [
    h("strong", null, used),
    " spent today.",
    isLater && ` Its next duel starts ${moment(next_at)}.`,
  ];
}
