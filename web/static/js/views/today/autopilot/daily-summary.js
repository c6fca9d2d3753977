// The daily summary, as it would be sent now. It reads the whole record, so it is made only when asked for.

import { h } from "../../../core/dom.js";
import { ONCE, watch } from "../../../core/poll.js";
import { button } from "../../../ui/buttons.js";
import { card, when } from "../../../ui/parts.js";

let timesAsked = 0;

export function dailySummary() {
  /** @type {Resource<Api.Digest> | null} */
  const found = timesAsked ? watch("/api/digest", ONCE, timesAsked) : null;
  return card(
    {
      title: "Daily summary",
      note: "Your money, what moved, results and spend. It is sent each day, wherever your alerts go.",
      aside: button(found ? "Make it again" : "Show today's", () => timesAsked++),
    },
    found && when(found, ({ text }) => h("div.stack", null, text.split("\n\n").map(section))),
  );
}

/** Its first line is its title, and each of the others begins with a dash. @param {string} text */
function section(text) {
  const [title, ...lines] = text.split("\n");
  if (!lines.length) return h("p", null, title);
  const items = lines.map((line) => h("li", null, line.replace(/^- /, "")));
  return h("div.stack.tight", null, h("h3", null, title), h("ul.feed", null, items));
}
