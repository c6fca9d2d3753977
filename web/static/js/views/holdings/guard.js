// What guarding a market means, and where its alerts go.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { counted, duration } from "../../core/format.js";
import { setup } from "../../core/state.js";
import { code, disclosure } from "../../ui/parts.js";

export function howYouAreTold() {
  const how = setup().data;
  if (!how) return null;
  const every = duration(Math.max(how.check_every_s, 60)).replace(/^1 /, "");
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
    disclosure(
      "Get alerts on your phone or by email",
      h(
        "p",
        null,
        "Add a line like this to ",
        code(`${how.home}/.env.local`),
        ", and restart Oddsmesh:",
      ),
      h("p", null, code("MESH_NOTIFY_URLS=ntfys://ntfy.sh/A-LONG-RANDOM-TOPIC")),
      h(
        "p.note",
        null,
        "It takes any Apprise address, such as Telegram, Slack or email, and needs Oddsmesh ",
        "installed with its “notify” extra.",
      ),
    ),
  );
}
