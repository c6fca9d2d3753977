// The list of views. Each is loaded when it is first opened.

import { here, hrefTo } from "../core/address.js";
import { connection, sentenceOf } from "../core/api.js";
import { redraw } from "../core/redraw.js";
import { manager, welcomed } from "../core/state.js";
import { button } from "../ui/buttons.js";
import { empty, loading, notice, pageHead, when } from "../ui/parts.js";

/** @typedef {{ view: (...rest: string[]) => Child }} ViewModule */
/** @type {Record<string, { title: string, icon: import("../ui/icons.js").IconName, load: () => Promise<ViewModule> }>} */
export const VIEWS = {
  welcome: { title: "Welcome", icon: "home", load: () => import("../views/welcome.js") },
  duels: { title: "Duels", icon: "duel", load: () => import("../views/duels.js") },
  record: { title: "Record", icon: "record", load: () => import("../views/record.js") },
  collider: { title: "Collider", icon: "ball", load: () => import("../views/collider.js") },
  score: { title: "Honest score", icon: "lens", load: () => import("../views/score.js") },
  mesh: { title: "Mesh", icon: "mesh", load: () => import("../views/mesh.js") },
};

/** @type {Map<string, ViewModule | "loading" | "failed">} */
const modules = new Map();

/** @returns {Child} */
export function currentView() {
  const [name, ...rest] = here();
  if (name === undefined) return when(manager(), land);
  const entry = Object.hasOwn(VIEWS, name) ? VIEWS[name] : undefined;
  document.title = `${entry?.title ?? "Not found"} · Oddsmesh`;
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
  return empty("This view could not be loaded", "The gateway went away as it was opened.", reload);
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

/** @param {Api.ManagerState} state */
function land({ onboarding, planner }) {
  const isNew = onboarding?.welcomePending && (planner.running || !welcomed.get());
  history.replaceState(null, "", hrefTo(isNew ? "welcome" : "duels"));
  redraw();
  return loading();
}
