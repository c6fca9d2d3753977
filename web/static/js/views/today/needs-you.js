// What waits for the trader: new alerts, and whatever has stopped or asks for a decision.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { counted, moment } from "../../core/format.js";
import { openProposals, readUpTo, unreadAlerts } from "../../core/state.js";
import { openDock } from "../../dock/dock.js";
import { button } from "../../ui/buttons.js";
import { card, disclosure, notice } from "../../ui/parts.js";

const SHOWN = 4;
const UNPROVEN =
  " “Worth a look” is not advice to trade: its forecaster is unproven (it has yet to beat the market over time).";

/**
 * @param {Api.AlertList} told
 * @param {Api.HoldingsReport} mine
 * @param {Api.AutopilotStatus | undefined} pilot
 * @param {boolean} hidesWhenClear
 */
export function needsYou({ alerts, undelivered }, mine, pilot, hidesWhenClear) {
  const unread = unreadAlerts();
  const [shown, rest] = [unread.slice(0, SHOWN), alerts.slice(Math.min(unread.length, SHOWN))];
  const tasks = [
    ...(undelivered ? [task(undelivered, link("Check your settings", "system", "settings"))] : []),
    ...(pilot ? pauses(pilot) : []),
    ...mine.holdings
      .filter((each) => each.is_confirming_move)
      .slice(0, SHOWN)
      .map(confirming),
    ...decisions(mine),
  ];
  const isClear = !tasks.length && !unread.length;
  if (isClear && hidesWhenClear && !alerts.length) return null;
  const markRead = () => readUpTo.set(String(Date.parse(alerts[0]?.at ?? "")));
  const more = unread.length - shown.length;
  return card(
    {
      title: isClear ? "Nothing needs you" : "Needs you",
      note: isClear && "Alerts about your markets and forecasters appear here.",
      aside: unread.length > 0 && button("Mark alerts as read", markRead, { class: "quiet small" }),
    },
    shown.length > 0 && h("ul.stack.tight.unread", null, shown.map(unreadAlert)),
    tasks.length > 0 && h("div.stack.tight", null, tasks),
    rest.length > 0 &&
      disclosure(
        `${counted(rest.length, "earlier alert")}${more ? `, ${more} unread` : ""}`,
        h(
          "ul.feed",
          null,
          rest.map((item) => h("li", { key: item.id }, alert(item))),
        ),
      ),
  );
}

/** @param {string} text @param {string[]} address */
const link = (text, ...address) => h("a", { href: hrefTo(...address) }, text);

/** @param {Child} words @param {Child} action @param {Tone} [tone] */
const task = (words, action, tone = "warn") => notice(tone, words, " ", action);

/** @param {Api.AutopilotStatus} status */
function pauses({ state, error, pauses, paid_for }) {
  const open = link("Open the autopilot", "today", "autopilot");
  const paused = (state === "off" ? [] : pauses).map(({ part, reason }) =>
    task(`The autopilot has paused ${paid_for[part] ?? part}. ${reason}`, open),
  );
  return error ? [task(`The autopilot has stopped. ${error}`, open, "bad"), ...paused] : paused;
}

/** @param {Api.HoldingLine} line */
const confirming = ({ question, market_id }) =>
  task(
    [
      h("span.quoted", null, `“${question}”`),
      " Its price has moved, and is being confirmed. If it stays there, you get an alert.",
    ],
    link("See the market", "today", "markets", market_id),
  );

/** @param {Api.HoldingAdvice} advice */
function toDo({ action, is_against }) {
  const look = `worth a look for ${is_against ? "selling" : "buying more"}`;
  return { sell: "to sell", add: "to add to", look, hold: null }[action];
}

/** @param {Api.HoldingsReport} report */
function decisions({ holdings, sources }) {
  const toMatch = holdings.filter(({ proposed_matches }) => proposed_matches.length);
  const toDos = holdings.flatMap(({ advice }) => (advice && toDo(advice)) ?? []);
  const flagged = [...new Set(toDos)].map(
    (words) => `${toDos.filter((each) => each === words).length} ${words}`,
  );
  const isUnproven = holdings.some(({ advice }) => advice?.action === "look");
  const proposals = openProposals().length;
  return [
    ...sources.flatMap(({ name, trouble }) =>
      trouble
        ? [task(`${name} could not be read. ${trouble}`, link("See it", "today", "markets"))]
        : [],
    ),
    flagged.length > 0 &&
      task(
        `Of your holdings: ${flagged.join(", ")}.${isUnproven ? UNPROVEN : ""}`,
        link("See why", "today", "markets"),
        "accent",
      ),
    proposals > 0 &&
      task(
        `The assistant has ${counted(proposals, "proposal")} for you to approve or reject.`,
        button("Open the assistant", () => openDock("Chat"), { class: "small" }),
        "accent",
      ),
    toMatch[0] &&
      task(
        `${counted(toMatch.length, "holding")} may also be listed at another venue.`,
        link("Confirm or reject the match", "today", "markets", toMatch[0].market_id),
        "accent",
      ),
  ].filter(Boolean);
}

/** @param {Api.NewsItem} item */
const unreadAlert = (item) => h("li", { key: item.id }, notice("warn", alert(item)));

/** @param {Api.NewsItem} item */
function alert(item) {
  const { message, reason, at, trouble } = item;
  return [
    h("p.prose.quoted", null, message),
    reason && h("p.prose.quoted.muted", null, reason),
    h("p.note", null, subjectOf(item), ` · ${moment(at)}`, trouble && " · not delivered"),
  ];
}

/** Links to what an alert is about. @param {Api.NewsItem} item */
function subjectOf({ event, duel_id, market_id, forecaster }) {
  if (event === "paused") return link("Open the autopilot", "today", "autopilot");
  if (forecaster) return link("See its record", "record", "forecaster", forecaster);
  if (!market_id) return link("Open System", "system");
  const market = link("See the market", "today", "markets", market_id);
  if (!duel_id) return market;
  const verdict = link("See the verdict", "duels", duel_id);
  return event === "holding" ? [verdict, " · ", market] : verdict;
}
