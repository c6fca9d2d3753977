// The chosen market, and the terms of a duel on it.

import { goTo } from "../../core/address.js";
import { newId, post, Refused } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { day, inWords, percent } from "../../core/format.js";
import { redraw } from "../../core/redraw.js";
import { hasAVenue } from "../../core/venues.js";
import { button } from "../../ui/buttons.js";
import { forecastBox, readMarket, rereadMarket } from "../../ui/forecast-box.js";
import { chanceIn, FieldError, Form, numberIn } from "../../ui/form.js";
import { meter, notice, outsideLink } from "../../ui/parts.js";
import { announce } from "../../ui/toast.js";
import { turnToNewest } from "./history.js";
import { SetupFields } from "./setup-fields.js";

const MOST_LISTED = 8;
export const WATCHING =
  "Watch it, and you get an alert when its price moves. With a model, it is also debated daily.";
const form = new Form("order");
const setup = new SetupFields(form);

export function resetOrder() {
  form.clear();
  rereadMarket();
}

/** A bare question has an id, but can be found again only by its words. @param {string} venue @param {string} id @param {string} question */
const referenceTo = (venue, id, question) => (venue === "question" ? question : id);

/** Kept until an order is known to have begun, so that trying it again starts no second duel. */
let unconfirmed = { terms: "", id: "" };

/** @param {object} order */
export async function startDuel(order) {
  const terms = JSON.stringify(order);
  if (unconfirmed.terms !== terms) unconfirmed = { terms, id: newId() };
  let duel_id = unconfirmed.id;
  try {
    /** @type {Api.StartedDuel} */
    const started = await post("/api/start-duel", { ...order, duel_id });
    duel_id = started.duel_id;
  } catch (error) {
    if (!(error instanceof Refused && error.reply.code === "duel_exists")) throw error;
  }
  unconfirmed = { terms: "", id: "" };
  turnToNewest();
  goTo("duels", duel_id);
}

/** @param {Api.MarketDetail} market @param {(id: string) => void} choose @param {() => void} goBack */
export function orderForm(market, choose, goBack) {
  const market_id = referenceTo(market.venue, market.id, market.question);
  const isBinary = market.market_type === "binary";
  const priced = pricesIn(market);
  // The form keeps the reading that it began with, so that its favourite cannot change under it.
  const newest = pricesIn((hasAVenue(market) && readMarket(market.id).data?.market) || market);
  // With none chosen, a forecast is for the favourite, unless several can happen together.
  const mineIsFor = form.value("bull_outcome") || (market.exclusive ? priced[0]?.name : undefined);
  async function start() {
    const outcomes = isBinary ? {} : { ...sides(), mine_for: mineIsFor };
    await startDuel({ market_id, ...outcomes, ...options(mineIsFor) });
    goBack();
  }
  async function watchIt() {
    const champion_outcome = isBinary ? null : form.value("bull_outcome");
    if (champion_outcome === "") throw new FieldError("bull_outcome", "Choose the one to watch.");
    if (form.value("bear_outcome")) {
      throw new FieldError("bear_outcome", "A watch sets one outcome against all the rest.");
    }
    await post("/api/watches", { market_id, champion_outcome, ...options(mineIsFor) });
    form.clearSent("mine", "note");
    announce("It is in My markets, under Today. You will get an alert when its price moves.");
  }
  const closes = market.close_date && ` · closes ${day(market.close_date)}`;
  return h(
    "div.order",
    { id: "order", tabindex: -1, role: "group", "aria-label": "The chosen market" },
    h(
      "div.stack",
      null,
      h(
        "div",
        null,
        h("h3.sentence.quoted", null, market.question),
        h("p.note", null, outsideLink(market.url, inWords(market.venue)), closes),
      ),
      obstacle(market),
      h("ul.outcomes.quoted", null, newest.slice(0, MOST_LISTED).map(outcome)),
      newest.length > MOST_LISTED && h("p.note", null, `And ${newest.length - MOST_LISTED} more.`),
      market.event && wholeEvent(market.event, choose),
      market.event_error && h("p.problem", null, market.event_error),
      hasAVenue(market) && forecastBox(market.id, "chosen"),
    ),
    form.element(
      start,
      { class: "stack", "aria-label": "A new duel" },
      !isBinary && h("div.fields.wide", null, sideFields(priced.map(({ name }) => name))),
      setup.draw(optionFields(mineIsFor)),
      h(
        "div.row",
        null,
        form.submitButton("Start the duel"),
        hasAVenue(market) && button("Watch it", () => form.submit(watchIt), {}, false),
        button("Back", goBack, { class: "quiet" }),
      ),
      hasAVenue(market) && h("p.note", null, WATCHING),
    ),
  );
}

/** @param {Api.MarketDetail} market */
const pricesIn = ({ outcomes, implied_probabilities, market_type }) =>
  outcomes
    .map((name, index) => ({ name, price: implied_probabilities[index] ?? null }))
    .sort((a, b) => (market_type === "binary" ? 0 : (b.price ?? 0) - (a.price ?? 0)));

/** @param {Api.MarketDetail} market */
function obstacle({ status, untradable_reason: why }) {
  if (status !== "open") return notice("warn", `This market is ${status}.`);
  return why && notice("warn", `The answer will be Pass, because ${why}.`);
}

/** @param {Api.ListedMarket} event @param {(id: string) => void} choose */
const wholeEvent = ({ id, question, outcomes }, choose) =>
  h(
    "div.row",
    null,
    h("p.note.grow", null, `It is one of ${outcomes.length} markets in `, h("q", null, question)),
    button("See the whole event", () => choose(id), { class: "small" }),
  );

/** @param {{ name: string, price: number | null }} each */
const outcome = ({ name, price }) =>
  h(
    "li",
    null,
    h("span", null, name),
    meter(price ?? 0, price === null ? "No price" : percent(price)),
    h("strong", null, percent(price)),
  );

/** A forecast that was typed for one outcome must not be recorded for another. */
function forgetMine() {
  form.clear("mine");
  redraw();
}

/** @param {string[]} names */
function sideFields(names) {
  /** @type {[string, string][]} */
  const each = names.map((name) => [name, name]);
  return [
    form.field({
      name: "bull_outcome",
      label: "The bull backs",
      options: [["", "No one outcome: debate them all"], ...each],
      props: { onchange: forgetMine, class: "quoted" },
    }),
    form.field({
      name: "bear_outcome",
      label: "The bear backs",
      options: [["", "Any other outcome"], ...each],
      props: { class: "quoted" },
    }),
  ];
}

/** @param {string | undefined} outcome */
const optionFields = (outcome) => [
  form.field({
    name: "note",
    label: "What you know",
    rows: 2,
    hint: "It is given to the debate as evidence. Odds that you quote are kept from the judge.",
    props: { placeholder: "Optional" },
  }),
  h(
    "div.fields.wide",
    null,
    form.field({
      name: "mine",
      label: outcome ? `Your own forecast for ${outcome}` : "Your own forecast",
      unit: "%",
      hint: "It is scored beside the duel's; no model sees it.",
      props: { placeholder: "Optional", inputmode: "decimal" },
    }),
    form.field({
      name: "turns",
      label: "Turns",
      hint: "The bull's and the bear's together.",
      props: { placeholder: "Usual", inputmode: "numeric" },
    }),
  ),
];

function sides() {
  const [bull, bear] = [form.value("bull_outcome"), form.value("bear_outcome")];
  if (!bull && !bear) return {};
  if (!bull) throw new FieldError("bull_outcome", "Choose the bull's outcome too.");
  if (bull === bear) throw new FieldError("bear_outcome", "The bear must back another outcome.");
  return bear ? { bull_outcome: bull, bear_outcome: bear } : { champion_outcome: bull };
}

/** @param {string | undefined} mineIsFor */
function options(mineIsFor) {
  const mine = chanceIn(form.value("mine"), "mine");
  if (mine !== null && !mineIsFor) {
    throw new FieldError("bull_outcome", "Choose the outcome that your own forecast is for.");
  }
  return {
    ...setup.values(),
    note: form.value("note").trim() || null,
    turns: numberIn(form.value("turns"), "turns"),
    mine,
  };
}
