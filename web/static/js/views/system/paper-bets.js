// The settings of paper bets. No money moves.

import { post } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { watch } from "../../core/poll.js";
import { Form, numberIn } from "../../ui/form.js";
import { card, when } from "../../ui/parts.js";

const PATH = "/api/duel-settings";
const PROVEN = "For proven forecasters.";
/** @type {Record<string, [label: string, unit: string, hint: string]>} */
const FIGURES = {
  min_confidence: ["Least confidence", "0.6–0.9", "A less sure verdict opens no bet."],
  bet_size_usdc: ["Flat bet", "USD", "For unproven forecasters."],
  bankroll_usd: ["Bankroll", "USD", PROVEN],
  max_market_usd: ["Most on a market", "USD", PROVEN],
  max_event_usd: ["Most on an event", "USD", PROVEN],
  max_day_usd: ["Most in a day", "USD", PROVEN],
};
const form = new Form("books");

export function paperBets() {
  /** @type {Resource<{ settings: Record<string, number | boolean | null> }>} */
  const inForce = watch(PATH, 5000);
  return card(
    {
      title: "Paper bets",
      note: "They measure advice, and no money moves. Each field is saved when you leave it. A blank restores the default.",
    },
    when(inForce, ({ settings }) =>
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
          save: (typed) => post(PATH, { auto_bet: typed === "true" }),
        }),
        Object.entries(FIGURES).map(([name, [label, unit, hint]]) =>
          form.field({
            name,
            label,
            unit,
            hint,
            stored: String(settings[name] ?? ""),
            save: (typed) => post(PATH, { [name]: numberIn(typed) }),
          }),
        ),
      ),
    ),
  );
}
