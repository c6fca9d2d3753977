// The three things to do on an empty Today.

import { goTo, hrefTo } from "../../core/address.js";
import { post } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { EXAMPLE_DUEL } from "../../core/state.js";
import { FieldError, Form } from "../../ui/form.js";
import { card } from "../../ui/parts.js";
import { searchFor } from "../markets/picker.js";

const [debating, following, scoring] = [new Form("debate"), new Form("wallet"), new Form("score")];

export const starters = () => [
  h(
    "p.lead-in",
    null,
    "Oddsmesh forecasts prediction markets, watches the ones that you hold, and keeps score of ",
    "whether anyone beats the price. It never trades on them.",
  ),
  h(
    "div.starters",
    null,
    card(
      { title: "Debate a market" },
      h(
        "p.muted",
        null,
        "In a duel, a bull and a bear argue one market. Its verdict says whether the price looks wrong.",
      ),
      marketForm(debating, "Market to debate"),
      h("a", { href: hrefTo("duels", EXAMPLE_DUEL) }, "See an example verdict"),
    ),
    card(
      { title: "Paste a wallet" },
      h(
        "p.muted",
        null,
        "See what your holdings are worth, and get an alert when one moves. It needs only the public address.",
      ),
      walletForm(),
      h("a", { href: hrefTo("today", "markets") }, "Or add a holding by hand"),
    ),
    card(
      { title: "Score a forecast" },
      h(
        "p.muted",
        null,
        "Choose a market, then “Forecast it yourself”. When it ends, you are scored against its price.",
      ),
      marketForm(scoring, "Market to forecast"),
      h("a", { href: hrefTo("record", "audit") }, "Or score a file of past forecasts"),
    ),
  ),
];

/** @param {Form} form @param {string} label */
function marketForm(form, label) {
  function find() {
    const typed = form.value("market").trim();
    if (typed) searchFor(typed);
    form.clear();
    goTo("markets");
  }
  const props = { placeholder: "Search, or paste a link" };
  return form.element(
    find,
    { class: "search", "aria-label": label },
    form.field({ name: "market", label, hidesLabel: true, props }),
    form.submitButton("Find"),
  );
}

export function walletForm() {
  async function follow() {
    const account = following.value("account").trim();
    if (!account) throw new FieldError("account", "Paste an address, or a link to a profile.");
    await post("/api/holdings/follow", { account });
    following.clearSent();
    goTo("today", "markets");
  }
  const props = { placeholder: "0x… or a profile link", spellcheck: "false" };
  return following.element(
    follow,
    { class: "search", blames: "account" },
    following.field({ name: "account", label: "Wallet", hidesLabel: true, props }),
    following.submitButton("Follow"),
  );
}
