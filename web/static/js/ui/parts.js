// The pieces that every view is built from.

import { connection } from "../core/api.js";
import { h } from "../core/dom.js";
import { MISSING, signedUsd } from "../core/format.js";
import { icon } from "./icons.js";

/** @import { IconName } from "./icons.js" */

/** @param {string} title @param {Child} [about] @param {Child} [aside] */
export const pageHead = (title, about, aside) =>
  h(
    "header.page-head",
    null,
    h("div", null, h("h1", null, title), about && h("p.muted", null, about)),
    aside,
  );

/** @param {{ title: Child, note?: Child, aside?: Child, class?: string }} head @param {Child[]} body */
export const card = ({ title, note, aside, ...props }, ...body) =>
  h(
    "section.card",
    props,
    h(
      "header.card-head",
      null,
      h("div", null, h("h2", null, title), note && h("p.note", null, note)),
      aside,
    ),
    body,
  );

/** @param {Child} text @param {Tone} [tone] @param {IconName} [sign] */
export const badge = (text, tone = "plain", sign = undefined) =>
  h("span.badge", { class: tone }, sign && icon(sign), text);

/** @param {[label: string, value: Child, note?: Child][]} figures */
export const stats = (...figures) =>
  h(
    "dl.stats",
    null,
    figures.map(([label, value, note]) =>
      h(
        "div",
        null,
        h("dt", null, label),
        h("dd.figure", null, value),
        note && h("dd.note", null, note),
      ),
    ),
  );

/** @param {[label: string, value: Child][]} pairs */
export const facts = (pairs) =>
  h(
    "dl.facts",
    null,
    pairs.map(([label, value]) =>
      h("div", null, h("dt", null, label), h("dd", null, value ?? MISSING)),
    ),
  );

/** @param {Tone} tone @param {Child[]} words */
export const notice = (tone, ...words) =>
  h(
    "div.notice",
    { class: tone },
    icon(tone === "bad" || tone === "warn" ? "warning" : tone === "good" ? "check" : "info"),
    h("div", null, words),
  );

/** @param {string} title @param {Child} [advice] @param {Child} [action] */
export const empty = (title, advice, action) =>
  h("div.empty", null, h("strong", null, title), advice && h("p", null, advice), action);

export const loading = () =>
  h("div.loading", { role: "status" }, h("span.unseen", null, "Loading"), h("i"), h("i"), h("i"));

/**
 * What has been read stays in view when a later reading fails.
 * @template T
 * @param {Resource<T>} resource
 * @param {(data: T) => Child} show
 * @returns {Child}
 */
export function when({ data, error }, show) {
  if (data === undefined)
    return error ? notice("bad", "This could not be read. ", error) : loading();
  const isNews = error && !connection.lostAt;
  return [isNews && notice("warn", "This may be out of date. ", error), show(data)];
}

/** A link, or plain text unless it is http or https. @param {string | null} url @param {Child} text */
export function outsideLink(url, text) {
  if (!url || !/^https?:\/\//i.test(url) || !URL.canParse(url)) return text;
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text, icon("out"));
}

/** @param {number | null | undefined} dollars */
export const profit = (dollars) =>
  h("span", { class: dollars ? (dollars > 0 ? "gain" : "loss") : null }, signedUsd(dollars));

/** @param {Child} text @param {string | null} [whole] */
export const code = (text, whole) => h("code", { title: whole }, text);

/** @param {string[]} texts */
export const lines = (texts) =>
  texts.length ? texts.map((text) => h("div", null, text)) : MISSING;

/** @param {number} share @param {string} label @param {string} [tone] */
export const meter = (share, label, tone) =>
  h("div.meter", {
    role: "img",
    "aria-label": label,
    class: tone,
    "--share": Math.min(Math.max(share, 0), 1),
  });

/** @param {Child} summary @param {Child[]} body */
export const disclosure = (summary, ...body) =>
  h("details", null, h("summary", null, summary), h("div.stack.tight", null, body));

/** @param {string} label @param {[text: string, href: string, isCurrent: boolean][]} links */
export const tabs = (label, links) =>
  h(
    "nav.tabs",
    { "aria-label": label },
    links.map(([text, href, isCurrent]) =>
      h("a", { href, "aria-current": isCurrent ? "page" : null }, text),
    ),
  );

/** Lists the first items, and folds the rest away.
 * @template T @param {T[]} items @param {(item: T) => Child} row @param {number} shown */
export function firstFew(items, row, shown = 3) {
  const rest = items.slice(shown);
  return [
    h("ul.feed", null, items.slice(0, shown).map(row)),
    rest.length > 0 && disclosure(`${rest.length} more`, h("ul.feed", null, rest.map(row))),
  ];
}
