// The autopilot: its switch, each forecaster's progress, and why it chose what it did.

import { hrefTo } from "../../core/address.js";
import { post } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { assumedParts, inWords, moment, number, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { venueList } from "../../core/venues.js";
import { command } from "../../ui/buttons.js";
import { duelLink } from "../../ui/duel-badges.js";
import { Form, numberIn } from "../../ui/form.js";
import {
  badge,
  card,
  disclosure,
  empty,
  firstFew,
  meter,
  notice,
  stats,
  when,
} from "../../ui/parts.js";
import { caveatOf, depthNames } from "../markets/setup-fields.js";
import { dailySummary } from "./autopilot/daily-summary.js";
import { forecasterFields, forecastersIn } from "./autopilot/forecasters.js";
import { allowed, budgetUsd, PATH, spent, stateBadge, switchOff } from "./autopilot/switch.js";

/** @type {Record<Api.ForecasterProgress["outlook"], [string, Tone]>} */
const OUTLOOKS = {
  building: ["Unproven", "plain"],
  proven: ["Proven", "good"],
  suspended: ["No longer proven", "warn"],
  worse_than_the_price: ["Worse than the price", "bad"],
};
const PICKS_SHOWN = 5;
const form = new Form("autopilot");

export function autopilot() {
  /** @type {Resource<Api.AutopilotStatus>} */
  const status = watch(PATH, 5000);
  return when(status, (it) => [
    controls(it),
    it.forecasters.length > 0 &&
      card(
        {
          title: "Progress",
          note: "A forecaster, such as a model or a formula, is proven once its results have beaten the price for long enough to trust with money.",
        },
        h("ul.feed", null, it.forecasters.map(progress)),
      ),
    it.since && picks(it),
    dailySummary(),
  ]);
}

/** @param {Api.AutopilotStatus} status */
function controls(status) {
  const isOn = status.state !== "off";
  return card(
    {
      title: "Autopilot",
      note: "It runs duels (debates about a market) by itself, within a daily budget: first on your own markets, then on others that test its model. It never trades.",
      aside: stateBadge(isOn),
    },
    h(
      "div.stack",
      null,
      status.error && notice("bad", status.error),
      status.pauses.map((each) => paused(each, status)),
      isOn && status.listings.map(({ partial }) => partial && notice("warn", partial)),
      isOn && today(status),
      terms(status, isOn),
    ),
  );
}

/** @param {Api.AutopilotPause} pause @param {Api.AutopilotStatus} status */
function paused({ part, reason, retry_at }, { forecasters }) {
  const name = forecasters.find((each) => each.forecaster === part)?.name ?? part;
  const said = `Paused: ${name}. ${reason}`;
  if (retry_at) return notice("warn", `${said} It tries again at ${moment(retry_at)}.`);
  const keepPaying = () => post(PATH, { keep_paying: [part] });
  return [
    notice("warn", said),
    h("div.row", null, command(`Keep paying for ${name}`, keepPaying, { done: "It goes on." })),
  ];
}

/** @param {Api.AutopilotStatus} status */
function today({ spent_today, budget, next_at, listings, forecasters }) {
  if (!forecasters.some((each) => each.budget)) {
    const connect = h("a", { href: hrefTo("system", "settings") }, "Connect a model");
    return notice("plain", "With no model, it only runs free formulas, and no duel. ", connect);
  }
  const next = next_at && (new Date(next_at) > new Date() ? moment(next_at) : "Now");
  /** @param {"events" | "listed"} name */
  const total = (name) => number(listings.reduce((sum, each) => sum + each[name], 0));
  return stats(
    [
      "Spent today",
      spent(spent_today),
      [`of ${allowed(spent_today, budget)}`, assumedParts(spent_today)].filter(Boolean).join("; "),
    ],
    ["Next duel", next ?? "Paused", next === "Now" && "as soon as a market suits it"],
    ["Events to choose from", total("events"), `among ${total("listed")} markets`],
  );
}

/** @param {Api.AutopilotStatus} status @param {boolean} isOn */
function terms({ about, budget, daily_cap, filters, order }, isOn) {
  const venues = Array.isArray(order.venues) ? order.venues.join(",") : "";
  /** @type {Record<string, (typed: string) => unknown>} */
  const readers = {
    budget_usd: (typed) => numberIn(typed.replace(/^\$/, ""), "budget_usd"),
    venues: (typed) => typed.split(",").filter(Boolean),
    category: (typed) => typed || null,
    depth: (typed) => typed || null,
    formulas: Boolean,
  };
  async function switchOn() {
    const edited = Object.entries(readers).filter(([name]) => form.isEdited(name));
    const changes = edited.map(([name, read]) => [name, read(form.value(name).trim())]);
    await post(PATH, { ...Object.fromEntries(changes), ...forecastersIn(form, order) });
    form.clearSent();
  }
  /** @param {string} usual @param {string[]} names @returns {[string, string][]} */
  const choices = (usual, names) =>
    [...new Set(["", ...names])].map((name) => [name, inWords(name) || usual]);
  const caveat = caveatOf(form.isEdited("depth") ? form.value("depth") : String(order.depth ?? ""));
  return form.element(
    switchOn,
    { class: "stack", "aria-label": "The autopilot's terms" },
    h(
      "div.fields.wide",
      null,
      form.field({
        name: "budget_usd",
        label: "Budget a day",
        unit: "$",
        stored: String(budgetUsd({ budget, daily_cap })),
        hint: `The rest of the ${usd(daily_cap.usd)} daily cap is for your own duels.`,
        props: { inputmode: "decimal" },
      }),
    ),
    disclosure(
      "Choose its markets, depth and models",
      h(
        "div.fields",
        null,
        form.field({
          name: "venues",
          label: "Venue",
          stored: venues,
          options: choices("All for real money", [...venueList().map(({ name }) => name), venues]),
        }),
        form.field({
          name: "category",
          label: "Category",
          stored: filters?.category ?? "",
          props: { placeholder: "Any" },
        }),
        form.field({
          name: "depth",
          label: "Depth",
          stored: String(order.depth ?? ""),
          options: choices("The usual", depthNames()),
        }),
        form.field({
          name: "formulas",
          label: "Free formulas",
          stored: order.formulas ? "always" : "",
          options: choices("Only with no model", ["always"]),
        }),
      ),
      forecasterFields(form, order),
    ),
    isOn && h("p.note", null, `Its choices: ${about}.`),
    caveat && h("p.note", null, caveat),
    h(
      "div.row",
      null,
      form.submitButton(isOn ? "Save changes" : "Switch on", isOn ? "" : "primary"),
      isOn && switchOff(),
    ),
  );
}

/** @param {Api.ForecasterProgress} each */
function progress(each) {
  const { forecaster, budget, forecast, counted, standing, outlook } = each;
  const month = each.spent_in_30_days;
  const needed = standing.bar.markets;
  return h(
    "li.stack.tight",
    { key: forecaster },
    h(
      "div.row.apart",
      null,
      h("h3", null, h("a", { href: hrefTo("record", "forecaster", forecaster) }, each.name)),
      badge(...OUTLOOKS[outlook]),
    ),
    standing.caveat && h("p.problem", null, standing.caveat),
    budget || forecast
      ? [
          meter(counted / needed, `${counted} of ${needed} events counted`),
          stats(
            ["Events forecast", number(forecast)],
            ["Counted", `${number(counted)} of ${needed}`, "each counts once it has ended"],
            ["Spent in 30 days", budget ? spent(month) : "Free", assumedParts(month)],
          ),
          h(outlook === "worse_than_the_price" ? "p.problem" : "p.note", null, each.advice),
        ]
      : h("p.note", null, "Free. It has forecast nothing that counts yet."),
  );
}

/** @param {Api.AutopilotStatus} status */
function picks({ picks: chosen, forecasters }) {
  const names = new Map(forecasters.map((each) => [each.forecaster, each.name]));
  const named = (/** @type {Api.EventPick} */ each) =>
    pick(each, names.get(each.forecaster) ?? each.forecaster);
  return card(
    { title: "What it chose, and why" },
    chosen.length
      ? firstFew(chosen, named, PICKS_SHOWN)
      : empty("No duel yet", "Each event that a model is paid to forecast is listed here."),
  );
}

/** @param {Api.EventPick} each @param {string} forecaster */
const pick = ({ duel_id, question, reason, picked_at, status, trouble }, forecaster) =>
  h(
    "li",
    { key: duel_id },
    h("p.quoted", null, status === "dropped" ? question : duelLink(duel_id, question)),
    h("p.muted", null, reason),
    h("p.note", null, `${moment(picked_at)} · ${forecaster}`, status === "dropped" && " · dropped"),
    trouble && h("p.problem", null, trouble),
  );
