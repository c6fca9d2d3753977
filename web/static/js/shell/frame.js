// What surrounds every view: the menu, the status bar, the dock and any error banner.

import { here, hrefTo } from "../core/address.js";
import { connection } from "../core/api.js";
import { h } from "../core/dom.js";
import { assumedParts, clock, cost, counted, usd } from "../core/format.js";
import { focusSoon } from "../core/redraw.js";
import { manager, setup, spend, unreadAlerts } from "../core/state.js";
import { dock, dockButton, isDockOpen } from "../dock/dock.js";
import { button } from "../ui/buttons.js";
import { icon } from "../ui/icons.js";
import { badge, meter, notice } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { themeSwitch } from "./theme.js";
import { currentView, VIEWS } from "./views.js";

export const frame = () =>
  h(
    "div.frame",
    { class: isDockOpen() ? "with-dock" : null },
    button("Skip to the view", () => focusSoon("view"), { class: "skip" }),
    menu(),
    h(
      "div.column",
      null,
      h(
        "header.status",
        null,
        statusBar(),
        h("div", { role: "alert" }, outage(), settingsWarnings()),
      ),
      h("main", { id: "view", tabindex: -1 }, h("div.stack", { key: here()[0] }, currentView())),
    ),
    dock(),
    toast(),
  );

function menu() {
  const [open = ""] = here();
  const lit = VIEWS[open]?.under ?? open;
  const links = Object.entries(VIEWS).map(
    ([name, view]) =>
      view.icon &&
      (name !== "collider" || setup().data?.desks.collider) &&
      h(
        "a",
        { key: name, href: hrefTo(name), "aria-current": name === lit ? "page" : null },
        icon(view.icon),
        h("span", null, view.title, name === "today" && alertCount()),
      ),
  );
  return h(
    "nav.menu",
    { "aria-label": "Views" },
    h("div.brand", null, h("img", { src: "/static/icon.svg", alt: "" }), "Oddsmesh"),
    links,
    budget(),
  );
}

function alertCount() {
  const count = unreadAlerts().length;
  return count > 0 && [" ", h("span.badge.warn", { title: counted(count, "unread alert") }, count)];
}

function budget() {
  const [limit, days] = [setup().data?.daily_budget_usd, spend(1).data?.days];
  const today = Object.values(days ?? {}).at(-1);
  if (limit === undefined || today === undefined) return null;
  const assumed = assumedParts(today);
  const spent = `${cost(today.priced_usd)} of ${usd(limit)}`;
  return h(
    "div.budget",
    null,
    h("span.note", null, "Model spend today"),
    h("strong", null, spent),
    meter(limit ? today.priced_usd / limit : 0, spent),
    assumed && h("span.note", null, `Includes ${assumed}`),
  );
}

/** Whether the open view is one for whoever runs the mesh, and not a trader's. */
const isForOperator = () => ["collider", "system"].includes(here()[0] ?? "");

function statusBar() {
  const [how, state] = [setup().data, manager().data];
  return h(
    "div.status-bar",
    null,
    h(
      "div.row",
      null,
      how?.desks.collider && state && seat(state.planner),
      how?.view_only && badge("View only", "warn"),
      how?.desks.duel && here()[0] !== "collider" && lineup(how),
    ),
    h("div.row.fixed", null, themeSwitch(), dockButton()),
  );
}

const BASELINE_MEANS = "With no language model connected, a duel only restates the price.";

/** @param {Api.Setup} how */
const lineup = ({ baseline, models }) =>
  h(
    "span.lineup",
    null,
    baseline
      ? [
          h("span.wide-only", { title: BASELINE_MEANS }, "Baseline, no model · "),
          h("a", { href: hrefTo("system", "settings") }, "Connect a model"),
        ]
      : ["Model: ", h("strong", null, models)],
  );

/** An outside chain counts as live unless the planner says that it only plans. @param {Api.PlannerView} planner */
function seat({ practice, running, isStaking }) {
  const stopped = running ? "" : " · not running";
  if (practice === false && isStaking) {
    return badge(`LIVE staking${stopped}`, "alarm", "warning");
  }
  if (practice === null || !isForOperator()) return null;
  return practice
    ? badge(`Practice arena${stopped}`, "accent")
    : badge(`Outside chain · plans only${stopped}`, "warn");
}

function settingsWarnings() {
  const warnings = setup().data?.settings_warnings ?? [];
  if (isForOperator()) return warnings.map((text) => notice("warn", text));
  const why = h("a", { href: hrefTo("system", "settings") }, "See why");
  return warnings.length > 0 && notice("warn", "A change to your settings is not in force. ", why);
}

const outage = () =>
  connection.lostAt &&
  notice(
    "bad",
    h("strong", null, "Oddsmesh is not answering. "),
    `What you see is from before ${clock(connection.lostAt)}. This page will reconnect by itself.`,
  );
