// The list of views. Each is loaded when it is first opened.

import { here } from "../core/address.js";
import { connection, sentenceOf } from "../core/api.js";
import { redraw } from "../core/redraw.js";
import { unreadAlerts } from "../core/state.js";
import { button } from "../ui/buttons.js";
import { empty, loading, notice, pageHead } from "../ui/parts.js";

/** @typedef {{ view: (...rest: string[]) => Child }} ViewModule */
/** A view with no icon is not in the menu, where the one that it is `under` is lit.
 * @typedef {{ title: string, icon?: import("../ui/icons.js").IconName, under?: string, load: () => Promise<ViewModule> }} View */
/** @type {Record<string, View>} */
export const VIEWS = {
  today: { title: "Today", icon: "home", load: () => import("../views/today.js") },
  markets: { title: "Markets", icon: "duel", load: () => import("../views/markets.js") },
  duels: { title: "Duel", under: "markets", load: () => import("../views/duel.js") },
  record: { title: "Record", icon: "record", load: () => import("../views/record.js") },
  collider: { title: "Collider", icon: "ball", load: () => import("../views/collider.js") },
  system: { title: "System", icon: "mesh", load: () => import("../views/system.js") },
};

/** @type {Map<string, ViewModule | "loading" | "failed">} */
const modules = new Map();

/** @returns {Child} */
export function currentView() {
  const [name = "", ...rest] = here();
  const entry = Object.hasOwn(VIEWS, name) ? VIEWS[name] : undefined;
  const unread = unreadAlerts().length;
  document.title = `${unread ? `(${unread}) ` : ""}${entry?.title ?? "Not found"} · Oddsmesh`;
  if (!entry) return pageHead("There is no such page", "Choose a view from the menu.");
  const module = modules.get(name);
  if (typeof module === "object") return drawn(module, rest);
  // A browser never fetches a module again once that has failed, so none is tried in an outage.
  if (!module && !connection.lostAt) {
    modules.set(name, "loading");
    entry
      .load()
      .catch(() => /** @type {const} */ ("failed"))
      .then((loaded) => modules.set(name, loaded))
      .then(redraw);
  }
  if (module !== "failed") return loading();
  const reload = button("Reload", () => location.reload());
  return empty(
    "This view could not be loaded",
    "Oddsmesh stopped answering as it was opened.",
    reload,
  );
}

/** A fault in one view leaves the menu and the others working. @param {ViewModule} module @param {string[]} rest */
function drawn(module, rest) {
  try {
    return module.view(...rest);
  } catch (error) {
    reportError(error);
    return notice("bad", "This view could not be drawn. ", sentenceOf(error));
  }
}
