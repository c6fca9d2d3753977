import { hrefTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { watch } from "../core/poll.js";
import { alertList, setup } from "../core/state.js";
import { notice, pageHead, tabs, when } from "../ui/parts.js";
import { autopilotSwitch } from "./today/autopilot/switch.js";
import { autopilot } from "./today/autopilot.js";
import { myMarkets } from "./today/my-markets.js";
import { needsYou } from "./today/needs-you.js";
import { starters } from "./today/starters.js";
import { newVerdicts } from "./today/verdicts.js";
import { yourMarkets } from "./today/your-markets.js";

const EVERY_MS = 5000;

/** @type {Map<string, { title: string, body: (...rest: string[]) => Child }>} */
const TABS = new Map([
  ["", { title: "Overview", body: overview }],
  ["markets", { title: "My markets", body: myMarkets }],
  ["autopilot", { title: "Autopilot", body: autopilot }],
]);

/** @param {string} [place] @param {string[]} rest */
export function view(place = "", ...rest) {
  const open = TABS.has(place) ? place : "";
  return [
    pageHead("Today"),
    tabs(
      "Today",
      [...TABS].map(([name, { title }]) => [title, hrefTo("today", name), name === open]),
    ),
    setup().data?.desks.duel === false &&
      notice("warn", "Duels are switched off, so no market is debated or watched."),
    h("div.stack", { key: open }, TABS.get(open)?.body(...rest)),
  ];
}

function overview() {
  /** @type {Resource<Api.HoldingsReport>} */
  const mine = watch("/api/holdings", EVERY_MS);
  /** @type {Resource<Api.DuelHistory>} */
  const latest = watch("/api/duels?limit=5");
  /** @type {Resource<Api.AutopilotStatus>} */
  const pilot = watch("/api/autopilot?progress=false", EVERY_MS);
  return when(latest, ({ duels }) => {
    // Advice on holdings can take a moment on a long record, so the verdicts do not wait for it.
    if (!duels.length && !mine.data) return when(mine, () => null);
    const isEmpty = !duels.length && !mine.data?.holdings.length && !mine.data?.watches.length;
    return [
      when(alertList(), (alerts) => mine.data && needsYou(alerts, mine.data, pilot.data, isEmpty)),
      isEmpty
        ? starters()
        : h(
            "div.grid.tops",
            null,
            h("div.stack", null, when(mine, yourMarkets)),
            newVerdicts(duels),
          ),
      when(pilot, autopilotSwitch),
    ];
  });
}
