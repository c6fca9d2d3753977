// Other addresses that lead to a view, so that a saved link opens it.

/** What follows an alias is kept. The first that fits is taken.
 * @type {[alias: RegExp, address: string][]} */
const ALIASES = [
  [/^$/, "today"],
  [/^welcome$/, "today"],
  [/^duels$/, "markets"],
  [/^duels\/~scan\b/, "markets/scan"],
  [/^duels\/~holdings\b/, "today/markets"],
  [/^duels\/~autopilot\b/, "today/autopilot"],
  [/^score$/, "collider/score"],
  [/^mesh$/, "system"],
];

/** Puts a view's own address in place of an alias, and adds nothing to the history. */
export function followAlias() {
  const path = location.hash.replace(/^#\/?|\/+$/g, "");
  const found = ALIASES.find(([alias]) => alias.test(path));
  if (found) history.replaceState(null, "", `#/${path.replace(...found)}`);
}
