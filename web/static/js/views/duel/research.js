// The searches behind a duel's evidence. Each fills in as it ends.

import { h } from "../../core/dom.js";
import { counted, day } from "../../core/format.js";
import { badge, card, outsideLink } from "../../ui/parts.js";

/** @param {Api.DuelReport} duel */
export const research = ({ notes, status }) =>
  notes
    .filter(({ searches }) => searches.length > 0)
    .map((note) =>
      card(
        { title: `Searches: ${note.title}`, note: note.findings?.for_trader },
        h(
          "ul.searches",
          null,
          note.searches.map((each) => search(each, status === "running" && note.status === "due")),
        ),
      ),
    );

/** @param {Api.ResearchSearch} search @param {boolean} isLive */
function search({ about, engine, query, status, problem, pages }, isLive) {
  const standing = {
    due: isLive ? badge("Searching", "accent", "clock") : badge("Not finished", "warn"),
    done: badge(counted(pages.length, "page"), pages.length ? "plain" : "warn"),
    failed: badge("Failed", "warn"),
  };
  return h(
    "li",
    null,
    h("div.row.apart", null, h("strong", null, about), standing[status]),
    h("p.note", null, [query && `“${query}”`, `by ${engine}`, problem].filter(Boolean).join(" · ")),
    pages.map(page),
  );
}

/** Passages show only until they are sifted into evidence. @param {Api.PageFound} page */
const page = ({ title, url, source, published_at, passages }) => [
  h(
    "p",
    null,
    outsideLink(url, title || source),
    h("span.note", null, ` ${source} · ${published_at ? day(published_at) : "undated"}`),
  ),
  passages.length > 0 && h("p.note", null, passages.slice(0, 2).join(" ")),
];
