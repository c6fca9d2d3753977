import { remembered } from "../core/preferences.js";
import { redraw } from "../core/redraw.js";
import { button } from "../ui/buttons.js";
import { icon } from "../ui/icons.js";

const chosen = remembered("theme");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
systemIsDark.addEventListener("change", redraw);

export function themeSwitch() {
  const theme = chosen.get() ?? (systemIsDark.matches ? "dark" : "light");
  const other = theme === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  return button(icon(other === "dark" ? "moon" : "sun"), () => chosen.set(other), {
    class: "quiet",
    "aria-label": `Use the ${other} theme`,
  });
}
