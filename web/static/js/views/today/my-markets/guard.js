// What guarding a market means, and where its alerts go.

import { hrefTo } from "../../../core/address.js";
import { newId, post } from "../../../core/api.js";
import { h } from "../../../core/dom.js";
import { counted, period } from "../../../core/format.js";
import { setup } from "../../../core/state.js";
import { command } from "../../../ui/buttons.js";
import { code, disclosure, notice } from "../../../ui/parts.js";

/** Anyone who knows a topic can read it, so each reader is offered one that nobody can guess. */
const TOPIC = `oddsmesh-${newId().slice(0, 20)}`;
/** What came of the last test. @type {Api.Sent[] | null} */
let tested = null;

export function howYouAreTold() {
  const how = setup().data;
  if (!how) return null;
  const every = period(Math.max(how.check_every_s, 60));
  const sent = how.alert_addresses
    ? `, and are sent to the ${counted(how.alert_addresses, "place")} that you have set up.`
    : " only, until you give an address to send them to.";
  return h(
    "div.stack.tight",
    null,
    h(
      "p",
      null,
      `While Oddsmesh runs, it checks your markets every ${every}. You get an alert when a price `,
      "moves 5 cents or more, the rules change, a market is about to close, or a result comes in. ",
      "That is free, and needs no model. It never trades.",
    ),
    h("p", null, "Alerts appear on ", h("a", { href: hrefTo("today") }, "Today"), sent),
    disclosure("Get alerts on your phone", phoneSteps(how.home)),
  );
}

/** @param {string} home */
function phoneSteps(home) {
  async function test() {
    tested = null;
    tested = /** @type {Api.AlertTest} */ (await post("/api/alerts/test")).sent;
  }
  const steps = [
    "Install the free app “ntfy” from the App Store or Google Play. It needs no account.",
    [
      "In the app, press + and subscribe to ",
      code(TOPIC),
      ". Keep that name private: whoever knows it can read your alerts.",
    ],
    [
      "On this computer, open ",
      code(`${home}/.env.local`),
      " in a text editor, or create it. Add this line, and save: ",
      code(`MESH_NOTIFY_URLS=ntfys://ntfy.sh/${TOPIC}`),
    ],
    "Stop Oddsmesh, and start it again.",
    [
      command("Send a test", test, { class: "small" }),
      " Your phone should show the daily summary.",
    ],
  ];
  return [
    h(
      "ol.numbered",
      null,
      steps.map((step) => h("li", null, step)),
    ),
    h("div.stack.tight", { role: "status" }, tested && outcomes(tested)),
    h("p.note", null, "For Telegram, Discord, Slack or email, see “My markets” in the manual."),
  ];
}

/** @param {Api.Sent[]} sent */
const outcomes = (sent) =>
  sent.length
    ? sent.map(({ channel, trouble }) =>
        notice(trouble ? "bad" : "good", trouble ?? `${channel} took it.`),
      )
    : notice("warn", "Oddsmesh has no address to send it to yet. Check steps 3 and 4.");
