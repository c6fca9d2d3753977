// The autopilot's switch, with what it may cost in a day.

import { hrefTo } from "../../../core/address.js";
import { post, remove } from "../../../core/api.js";
import { h } from "../../../core/dom.js";
import { cost, moment, number, usd } from "../../../core/format.js";
import { setup } from "../../../core/state.js";
import { command } from "../../../ui/buttons.js";
import { badge, card } from "../../../ui/parts.js";

export const PATH = "/api/autopilot";

/** @param {Api.AutopilotStatus} status */
export function autopilotSwitch(status) {
  const isOn = status.state !== "off";
  return card(
    {
      title: ["Autopilot ", stateBadge(isOn)],
      note: "It runs duels by itself, within a daily budget, to find out whether your forecaster beats the price.",
      aside: isOn
        ? switchOff()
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

/** @param {boolean} isOn */
export const stateBadge = (isOn) => badge(isOn ? "On" : "Off", isOn ? "good" : "plain");

export const switchOff = () =>
  command("Switch off", () => remove(PATH), { done: "The autopilot is off." });

/** Returns its budget for a day, which is half the cap until one is set.
 * @param {Pick<Api.AutopilotStatus, "budget" | "daily_cap">} status */
export const budgetUsd = ({ budget, daily_cap }) => budget?.usd ?? daily_cap.usd / 2;

/** @param {Api.Spend} spend */
const isInTokens = (spend) => spend.unpriced_tokens > 0 && !spend.priced_usd;

/** @param {Api.Spend} spend */
export const spent = (spend) =>
  isInTokens(spend) ? `${number(spend.unpriced_tokens)} tokens` : cost(spend.priced_usd);

/** Formats the budget in the unit of the spend. @param {Api.Spend} spend @param {Api.DailyBudget | null} budget */
export const allowed = (spend, budget) =>
  isInTokens(spend) ? number(budget?.tokens) : usd(budget?.usd);

const FREE = "With no model connected it makes only simple forecasts, which cost nothing.";

/** @param {Api.AutopilotStatus} status */
function ifSwitchedOn({ budget, daily_cap, order }) {
  if (setup().data?.baseline && !order.model && !order.forecasters) return FREE;
  return [
    "It would spend up to ",
    h("strong", null, `${usd(budgetUsd({ budget, daily_cap }))} a day`),
    " on models.",
  ];
}

/** @param {Api.AutopilotStatus} status */
function soFar({ spent_today, budget, next_at, paid_for }) {
  if (!Object.keys(paid_for).length) return FREE;
  const used = `${spent(spent_today)} of ${allowed(spent_today, budget)}`;
  const isLater = next_at && new Date(next_at) > new Date();
  return [
    h("strong", null, used),
    " spent today.",
    isLater && ` Its next duel starts ${moment(next_at)}.`,
  ];
}
