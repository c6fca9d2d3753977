// What the specialists gave a duel. A card is made from the note alone, so any specialist gets one.
// A note with searches has its card in research.js.

import { h } from "../../core/dom.js";
import { badge, card, facts, outsideLink } from "../../ui/parts.js";
import { calendarDay } from "./brief.js";

/** @param {Api.DuelReport} duel */
export const evidence = ({ evidence }) =>
  evidence.length > 0 &&
  card(
    { title: "Evidence", note: "A number in brackets in the debate cites one of these." },
    h(
      "ul.evidence",
      null,
      evidence.toSorted((a, b) => Number(!a.number) - Number(!b.number)).map(item),
    ),
  );

/** @param {Api.Evidence} item */
function item({ number, title, text, url, source, published_at, side, is_carried_over }) {
  const about = [
    source,
    published_at ? calendarDay(published_at) : "undated",
    is_carried_over && "from an earlier duel",
    number === null
      ? "it quotes odds, so neither side nor the judge saw it"
      : side !== "both" && `found for the ${side}`,
  ];
  return h(
    "li",
    null,
    h("span.citation", null, number ?? "–"),
    h(
      "div.quoted",
      null,
      h("p", null, outsideLink(url, title)),
      text && h("p.note", null, text),
      h("p.note", null, about.filter(Boolean).join(" · ")),
    ),
  );
}

/** @param {Api.DuelReport} duel */
export const specialists = ({ notes, status }) =>
  notes.length > 0 &&
  h(
    "div.small-cards",
    null,
    notes
      .filter((note) => note.status === "skipped" || !note.searches.length)
      .map((note) => specialist(note, status)),
  );

/** @param {Api.NoteRecord} note @param {string} duelStatus */
function specialist({ title, status, error, findings }, duelStatus) {
  const figures = Object.entries(findings?.figures ?? {});
  const words = [error, findings?.for_trader, findings?.for_models].filter((text) => !!text);
  const hasMore = findings?.evidence.length || findings?.claims.length;
  const standing = {
    done: null,
    skipped: badge("Skipped", "warn"),
    due: duelStatus === "running" ? badge("Due", "accent", "clock") : badge("Not reached"),
  };
  return card(
    { title, aside: standing[status] },
    figures.length > 0 && facts(figures),
    [...new Set(words)].map((text) => h("p.prose.note", null, text)),
    findings &&
      !figures.length &&
      !words.length &&
      h("p.note", null, hasMore ? "Its findings are shown above." : "It had nothing to add."),
  );
}
