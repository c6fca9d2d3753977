// The result of the operator's last action. A failure stays until it is dismissed.

import { h } from "../core/dom.js";
import { redraw } from "../core/redraw.js";
import { icon } from "./icons.js";

const SHOWN_MS = 4000;

/** @type {{ text: string, isFailure: boolean } | null} */
let latest = null;
let timer = 0;

/** @param {string} text @param {boolean} [isFailure] */
export function announce(text, isFailure = false) {
  latest = { text, isFailure };
  clearTimeout(timer);
  if (!isFailure) timer = setTimeout(dismiss, SHOWN_MS);
  redraw();
}

function dismiss() {
  latest = null;
  redraw();
}

export const toast = () =>
  h(
    "div.toasts",
    { role: "status" },
    latest &&
      h(
        "div.toast",
        { class: latest.isFailure ? "failure" : null },
        icon(latest.isFailure ? "warning" : "check"),
        h("span", null, latest.text),
        h("button", { type: "button", "aria-label": "Dismiss", onclick: dismiss }, icon("cross")),
      ),
  );
