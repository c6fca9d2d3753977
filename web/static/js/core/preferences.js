// Choices that outlast a reload. A browser may refuse to store them; then they last for this page.

/** @param {string} name @param {"localStorage" | "sessionStorage"} [area] */
export function remembered(name, area = "localStorage") {
  const key = `oddsmesh.${name}`;
  /** @type {string | null} */
  let value = null;
  try {
    value = window[area].getItem(key);
  } catch {}
  return {
    get: () => value,
    /** @param {string} chosen */
    set(chosen) {
      value = chosen;
      try {
        window[area].setItem(key, chosen);
      } catch {}
    },
  };
}
