// The paper and shadow books, their bets and their settings. No money moves.

import { post, withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { inWords, moment, number, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { segmented } from "../../ui/buttons.js";
import { Form, numberIn } from "../../ui/form.js";
import { card, disclosure, empty, profit, stats, when } from "../../ui/parts.js";
import { Pager, table } from "../../ui/table.js";
import { duelLink } from "../duels/badges.js";

/** @type {Record<string, string>} */
const ABOUT = {
  paper: "The stakes advised by proven models. No real money.",
  shadow: "A flat bet on each unproven forecast that is far from the price.",
  "self-reported": "On market files, whose results are your own word.",
};
const SETTINGS = {
  min_confidence: ["Least confidence (both books)", "0.6–0.9"],
  bet_size_usdc: ["Shadow bet", "USD"],
  bankroll_usd: ["Bankroll (paper book)", "USD"],
  max_market_usd: ["Most on a market (paper book)", "USD"],
  max_event_usd: ["Most on an event (paper book)", "USD"],
  max_day_usd: ["Most in a day (paper book)", "USD"],
};
const SCOPES = /** @type {const} */ (["Placed", "With skipped"]);
const pager = new Pager(8);
const form = new Form("books");
/** @type {(typeof SCOPES)[number]} */
let scope = "Placed";

/** @param {Api.Overview} overview */
export function books({ books }) {
  const cards = Object.entries(books)
    .filter(([name, book]) => name !== "self-reported" || book.open + book.closed > 0)
    .map(([name, book]) =>
      card(
        { title: `${inWords(name)} book`, note: ABOUT[name] },
        stats(
          [
            "Realised",
            profit(book.realised_usd),
            `${number(book.won)} won of ${number(book.closed)}`,
          ],
          ["Unrealised", profit(book.unrealised_usd), `${number(book.open)} open`],
          ["Staked", usd(book.staked_usd, 0)],
        ),
      ),
    );
  return h("div.grid", null, cards);
}

export function bets() {
  const include_skipped = scope === "Placed" ? null : 1;
  /** @type {Resource<{ bets: Api.Bet[] }>} */
  const page = watch(withQuery("/api/bets", { ...pager.query, include_skipped }), 5000);
  const aside = segmented("Which bets", SCOPES, scope, (chosen) => {
    [scope, pager.offset] = [chosen, 0];
  });
  return card(
    { title: "Bets", aside },
    when(page, ({ bets }) =>
      bets.length
        ? table("Bets", pager.shown(bets), (bet) => bet.duel_id, [
            ["Market", (bet) => duelLink(bet.duel_id, bet.question ?? bet.market_id), "prose"],
            ["Book", ({ position }) => position && inWords(position.book)],
            [
              "Side",
              ({ position: held, error }) =>
                held ? `${held.backs ? "" : "Not "}${held.outcome}` : error,
              "prose",
            ],
            ["Stake", ({ position }) => position && staked(position), "number"],
            [
              "Profit",
              ({ position }) => profit(position && position.worth - position.cost),
              "number",
            ],
            ["Status", (bet) => inWords(bet.position?.status ?? bet.status)],
            ["Placed", (bet) => moment(bet.timestamp)],
          ])
        : empty("No bets yet", "A forecast that is far from the price opens one, on paper."),
    ),
    pager.controls(page.data?.bets),
    disclosure("Betting settings", settings()),
  );
}

function settings() {
  /** @type {Resource<{ settings: Record<string, number | boolean | null> }>} */
  const inForce = watch("/api/duel-settings", 5000);
  const change = (/** @type {object} */ values) => post("/api/duel-settings", values);
  return when(inForce, ({ settings }) => [
    h(
      "p.note",
      null,
      "The bankroll and the caps bind the paper book only. The shadow book measures unproven ",
      "advice, so it takes every such bet at one flat stake. Each field is saved when you leave ",
      "it. A blank restores the default.",
    ),
    h(
      "div.fields",
      null,
      form.field({
        name: "auto_bet",
        label: "Open bets",
        stored: String(settings.auto_bet),
        options: [
          ["true", "After each duel"],
          ["false", "Never"],
        ],
        save: (typed) => change({ auto_bet: typed === "true" }),
      }),
      Object.entries(SETTINGS).map(([name, [label = name, unit]]) =>
        form.field({
          name,
          label,
          unit,
          stored: String(settings[name] ?? ""),
          save: (typed) => change({ [name]: numberIn(typed) }),
        }),
      ),
    ),
  ]);
}

/** @param {Api.Position} position */
const staked = ({ cost, priced_by }) => [
  usd(cost),
  priced_by.endsWith("depth unknown") && h("p.note", null, "depth unknown"),
];
