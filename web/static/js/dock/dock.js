// The co-manager, shown as the assistant, which is at hand beside every view.

import { h } from "../core/dom.js";
import { remembered } from "../core/preferences.js";
import { focusSoon } from "../core/redraw.js";
import { manager, openProposals } from "../core/state.js";
import { button, segmented } from "../ui/buttons.js";
import { icon } from "../ui/icons.js";
import { notice, when } from "../ui/parts.js";
import { audit } from "./audit.js";
import { chat } from "./chat.js";
import { connectionForm, modelOf } from "./connection.js";

const PANES = /** @type {const} */ (["Chat", "Audit", "Connection"]);
const shown = remembered("dock", "sessionStorage");
/** @type {(typeof PANES)[number]} */
let pane = "Chat";

export const isDockOpen = () => shown.get() === "open";

/** @param {typeof pane} [at] */
export function openDock(at = pane) {
  pane = at;
  shown.set("open");
  focusSoon("dock");
}

function closeDock() {
  shown.set("closed");
  focusSoon("dock-button");
}

export function dockButton() {
  const waiting = openProposals().length;
  return button(
    [
      icon("chat"),
      h("span.dock-label", null, "Assistant"),
      waiting > 0 && h("span.count", null, waiting, h("span.unseen", null, " to approve")),
    ],
    () => (isDockOpen() ? closeDock() : openDock()),
    { id: "dock-button", "aria-expanded": isDockOpen() },
  );
}

export function dock() {
  if (!isDockOpen()) return null;
  const talk = manager().data?.llmManager;
  return h(
    "aside.dock",
    {
      id: "dock",
      tabindex: -1,
      "aria-label": "Assistant",
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (event.key === "Escape") closeDock();
      },
    },
    h(
      "header",
      null,
      h("div", null, h("h2", null, "Assistant"), h("p.note", null, talk && modelOf(talk.config))),
      button(icon("cross"), closeDock, { class: "quiet", "aria-label": "Close the assistant" }),
    ),
    segmented("The assistant's panes", PANES, pane, (chosen) => {
      pane = chosen;
    }),
    talk && !talk.running && notice("warn", "The assistant is not running, so it cannot answer."),
    when(manager(), ({ llmManager }) => {
      if (pane === "Chat") return chat(llmManager);
      const body = pane === "Audit" ? audit() : connectionForm(llmManager.config);
      return h(
        "div.pane.stack",
        { key: pane, tabindex: 0, role: "group", "aria-label": pane },
        body,
      );
    }),
  );
}
