// The monitor's current route. It is kept after the #, so every view and duel has a link.

/** @returns {string[]} */
export function here() {
  const parts = location.hash.replace(/^#\/?/, "").split("/").filter(Boolean);
  try {
    return parts.map(decodeURIComponent);
  } catch {
    return parts;
  }
}

/** @param {string[]} parts */
export const hrefTo = (...parts) => `#/${parts.filter(Boolean).map(encodeURIComponent).join("/")}`;

/** @param {string[]} parts */
export function goTo(...parts) {
  location.hash = hrefTo(...parts);
}
