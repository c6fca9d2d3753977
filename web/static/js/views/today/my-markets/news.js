// What has happened to the trader's markets.

import { h } from "../../../core/dom.js";
import { moment } from "../../../core/format.js";
import { card, firstFew } from "../../../ui/parts.js";

/** @param {Api.NewsItem[]} items @param {string} title */
export const news = (items, title) =>
  items.length > 0 &&
  card(
    { title, note: "Moves, rules, results and closes in the last three days." },
    firstFew(items, ({ id, message, reason, at, trouble }) =>
      h(
        "li",
        { key: id },
        h("p.prose", null, message),
        reason && h("p.prose.quoted", null, reason),
        h("p.note", null, moment(at), trouble && ` · ${trouble}`),
      ),
    ),
  );
