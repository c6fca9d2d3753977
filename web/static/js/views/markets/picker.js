// Finding a market: from the venues' open ones, by search, or from what is pasted.

import { ask, withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted, day, inWords, percent, usd } from "../../core/format.js";
import { ONCE, watch } from "../../core/poll.js";
import { focusSoon } from "../../core/redraw.js";
import { button, segmented } from "../../ui/buttons.js";
import { FieldError, Form } from "../../ui/form.js";
import { card, disclosure, empty, notice, when } from "../../ui/parts.js";
import { orderForm, resetOrder } from "./order.js";

const TOPICS = {
  Crypto: /\b(crypto\w*|bitcoin|btc|eth|ethereum|solana|token)\b/i,
  Sports: /\b(sports?|nba|nfl|mlb|nhl|fifa|cup|league|championship|tennis|football)\b/i,
  "AI/Tech": /\b(ai|tech\w*|openai|anthropic|gpt|llm|science|software)\b/i,
  Politics: /\b(politic\w*|elections?|president\w*|senate|congress|parliament|minister)\b/i,
};
const FILTERS = ["All", ...Object.keys(TOPICS), "Misc"];
const REFERENCE = /^(example|0x\w+|\S+:\S+|\S+\.\w+\/\S+)$/i;
/** One word is taken for a mistyped id, unless it asks something. */
const QUESTION = /\s|[?\uff1f]$/;
const SHOWN_AT_FIRST = 6;

const form = new Form("picker");
let searched = "";
let filter = "All";
let shown = SHOWN_AT_FIRST;
let refreshes = 0;
/** @type {Api.MarketDetail | null} */
let chosen = null;

/** @param {string} reference */
async function choose(reference) {
  /** @type {{ market: Api.MarketDetail }} */
  const { market } = await ask(`/api/market/${encodeURIComponent(reference)}`);
  chosen = market;
  resetOrder();
  focusSoon("order");
}

/** @param {string} reference */
const chooseSoon = (reference) => form.submit(() => choose(reference), "market");

async function find() {
  const typed = form.value("market").trim();
  if (REFERENCE.test(typed)) return choose(typed);
  if (!typed && !searched) throw new FieldError("market", "Type a few words, or paste a link.");
  [searched, filter, shown, chosen] = [typed, "All", SHOWN_AT_FIRST, null];
  refreshes++;
}

/** Fills the search box and searches, as if it had been typed. @param {string} text */
export function searchFor(text) {
  form.type("market", text);
  return form.submit(find, "market");
}

export function picker() {
  const goBack = () => {
    chosen = null;
    focusSoon("picker-market");
  };
  return card(
    {
      title: "Find a market",
      note: !chosen && "Choose one to debate it, watch it, or forecast it yourself.",
      aside:
        !chosen &&
        h(
          "div",
          null,
          button("Refresh", () => refreshes++, { class: "quiet small" }),
        ),
    },
    form.element(
      find,
      { class: "search", role: "search", blames: "market" },
      form.field({
        name: "market",
        label: "Market",
        hidesLabel: true,
        props: { placeholder: "Search, or paste a link" },
      }),
      form.submitButton("Find", chosen ? "" : "primary"),
    ),
    chosen ? orderForm(chosen, chooseSoon, goBack) : results(),
  );
}

function results() {
  const path = searched
    ? withQuery("/api/markets/search", { q: searched })
    : withQuery("/api/markets", { refresh: refreshes ? 1 : null });
  /** @type {Resource<Api.MarketList>} */
  const listing = watch(path, ONCE, refreshes);
  const example = button("Use the made-up example market", () => chooseSoon("example"));
  return [
    h(
      "div.row.apart",
      null,
      segmented("Topic", FILTERS, filter, (topic) => {
        [filter, shown] = [topic, SHOWN_AT_FIRST];
      }),
      QUESTION.test(searched) &&
        button("Debate it as a question", () => chooseSoon(searched), { class: "small" }),
    ),
    listing.error && !listing.data
      ? empty("No venue could be read", listing.error, example)
      : when(listing, (found) => tiles(found, example)),
  ];
}

/** @param {Api.MarketList} listing @param {Child} example */
function tiles({ markets, errors, partial }, example) {
  const matching = markets
    .filter((market) => filter === "All" || topicOf(market) === filter)
    .sort((a, b) => (b.volume_usd ?? 0) - (a.volume_usd ?? 0));
  const showMore = () => {
    shown += 2 * SHOWN_AT_FIRST;
  };
  return [
    matching.length
      ? h("div.markets", null, matching.slice(0, shown).map(tile))
      : empty("No open market matches", "Try other words or another topic.", example),
    matching.length > shown &&
      button(`Show more (${matching.length - shown})`, showMore, { class: "quiet small" }),
    Object.values(partial).map((why) => notice("warn", why)),
    Object.entries(errors).map(([venue, why]) =>
      matching.length
        ? disclosure(`Why another venue, ${inWords(venue)}, is not listed`, h("p.note", null, why))
        : notice("warn", `${inWords(venue)}: ${why}`),
    ),
  ];
}

/** Many markets carry no category, so the question is read too. @param {Api.ListedMarket} market */
function topicOf({ category, question }) {
  const among = (/** @type {string} */ text) =>
    Object.entries(TOPICS).find(([, words]) => words.test(text))?.[0];
  return among(category ?? "") ?? among(question) ?? "Misc";
}

/** @param {Api.ListedMarket} market */
function tile({ id, venue, question, outcomes, implied_probabilities: prices, ...market }) {
  const isEvent = outcomes.length > 2 || !market.exclusive;
  // Where several outcomes can happen, the one nearest evens says most.
  const interest = prices.map((price) =>
    market.exclusive ? (price ?? 0) : -Math.abs((price ?? 0) - 0.5),
  );
  const lead = isEvent ? interest.indexOf(Math.max(...interest)) : 0;
  const about = [
    inWords(venue),
    isEvent && counted(outcomes.length, "outcome"),
    market.play_money ? "play money" : market.volume_usd && `${usd(market.volume_usd, 0)} traded`,
    market.close_date && `closes ${day(market.close_date)}`,
  ];
  return h(
    "button.market",
    { key: id, type: "button", onclick: () => chooseSoon(id) },
    h("span.question.quoted", null, question),
    h(
      "span.chance",
      null,
      h("strong", null, percent(prices[lead])),
      h("span.note.quoted", null, outcomes[lead]),
    ),
    h("span.note.about", null, about.filter(Boolean).join(" · ")),
    market.untradable_reason && h("span.note.about", null, inWords(market.untradable_reason)),
  );
}
