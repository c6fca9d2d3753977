// The most urgent of what is held and watched: its worth, its price, and the answer on it.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { counted, number, usd } from "../../core/format.js";
import { card, profit, stats } from "../../ui/parts.js";
import { priceAge, standing } from "./my-markets/holding.js";
import { heldAndWatched } from "./my-markets/watched.js";
import { walletForm } from "./starters.js";

const SHOWN = 5;

/** @param {Api.HoldingsReport} report */
export function yourMarkets({ holdings, watches, totals, day_change_usd }) {
  const every = heldAndWatched(holdings, watches);
  const href = hrefTo("today", "markets");
  if (!every.length) {
    return card(
      { title: "Your markets" },
      h(
        "p.muted",
        null,
        "Paste a wallet's public address to see what it holds, and get an alert when a price moves.",
      ),
      walletForm(),
      h("a", { href }, "Or add a holding by hand"),
    );
  }
  return card(
    { title: "Your markets" },
    totals.count > 0 &&
      stats(
        ["Worth", usd(totals.worth_usd), `${counted(totals.count, "holding")}, if sold now`],
        [
          "Last day",
          profit(day_change_usd),
          day_change_usd === null ? "not yet known" : "as prices moved",
        ],
      ),
    h("ul.feed", null, every.slice(0, SHOWN).map(row)),
    h(
      "a",
      { href },
      every.length > SHOWN ? `See all ${number(every.length)}` : "Details, or add more",
    ),
  );
}

/** @param {Api.HoldingLine | Api.WatchLine} line */
function row(line) {
  const isHeld = "shares" in line;
  const cents = line.price !== null && inCents(line.price);
  const isOld = isHeld && line.is_price_old;
  const price = cents && (isOld ? `, ${cents} as of ${priceAge(line)} ago` : `, now ${cents}`);
  const side = h("span.quoted", null, isHeld ? line.side : line.outcome);
  return h(
    "li.line",
    { key: isHeld ? line.key : line.job_id },
    h(
      "div",
      null,
      h(
        "p.quoted",
        null,
        h("a", { href: hrefTo("today", "markets", line.market_id) }, line.question),
      ),
      h("p.note", null, isHeld ? "You hold " : "Watching ", side, price, isHeld && moved(line)),
    ),
    h(
      "div.end",
      null,
      isHeld && worth(line),
      standing(line),
      line.advice?.action === "look" && h("span.note", null, "unproven forecast"),
    ),
  );
}

/** Formats a price in whole cents, or in tenths within a cent of either end. @param {number} price */
const inCents = (price) =>
  price < 0.01 || price > 0.99
    ? `${Number((100 * price).toFixed(1))} cents`
    : counted(Math.round(100 * price), "cent");

/** @param {Api.HoldingLine} line */
function moved({ day_move }) {
  const cents = Math.round(100 * (day_move ?? 0));
  const words = `${cents > 0 ? "up" : "down"} ${counted(Math.abs(cents), "cent")} in a day`;
  return cents !== 0 && [", ", h("span", { class: cents > 0 ? "gain" : "loss" }, words)];
}

/** @param {Api.HoldingLine} line */
function worth({ worth, play_money }) {
  if (worth === null) return null;
  return h("strong", null, play_money ? `${number(worth)} play money` : usd(worth));
}
