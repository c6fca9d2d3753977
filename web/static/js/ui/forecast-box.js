// The box beside a market that puts the trader's own forecast on the record. One is open at a time.

import { hrefTo } from "../core/address.js";
import { newId, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { percent } from "../core/format.js";
import { ONCE, watch } from "../core/poll.js";
import { button } from "./buttons.js";
import { chanceIn, FieldError, Form } from "./form.js";
import { disclosure, notice, when } from "./parts.js";

const SHOWN_AT_FIRST = 6;
const form = new Form("forecast");

/** The open box. Its `id` outlasts a failed try, so that another records no second forecast.
 * @type {{ key: string, id: string, showsAll: boolean, receipt?: Api.ForecastReceipt } | null} */
let open = null;
let readings = 0;

export const rereadMarket = () => readings++;

/** The one reading that the box and any price beside it show.
 * @param {string} marketId @returns {Resource<Api.FoundMarket>} */
export const readMarket = (marketId) =>
  watch(`/api/market/${encodeURIComponent(marketId)}`, ONCE, readings);

/** @param {string} marketId @param {string} place What tells apart two boxes on one market. */
export function forecastBox(marketId, place) {
  const key = `${place} ${marketId}`;
  const box = open?.key === key ? open : null;
  function toggle() {
    form.clear();
    if (!box) rereadMarket();
    open = box ? null : { key, id: newId(), showsAll: false };
  }
  /** @param {NonNullable<typeof open>} shown */
  function body(shown) {
    if (shown.receipt) return recorded(shown.receipt);
    return when(readMarket(marketId), (found) => fields(found, shown));
  }
  return h(
    "div.forecast-box",
    null,
    button("Forecast it yourself", toggle, { class: "small", "aria-expanded": !!box }),
    box && body(box),
  );
}

/** By name, since outcomes can drop out of a list. @param {string} outcome */
const fieldOf = (outcome) => `chance-${encodeURIComponent(outcome)}`;

/** @param {Api.FoundMarket} found @param {NonNullable<typeof open>} box */
function fields({ market, already_forecast }, box) {
  if (market.status !== "open") return notice("warn", `This market is ${market.status}.`);
  const listed = market.outcomes_list.map((each) => ({ ...each, field: fieldOf(each.name) }));
  const outcomes =
    market.market_type === "binary"
      ? listed.slice(0, 1)
      : listed.sort((a, b) => (b.probability ?? 0) - (a.probability ?? 0));
  const shown = box.showsAll ? outcomes : outcomes.slice(0, SHOWN_AT_FIRST);
  async function send() {
    const given = shown
      .map(({ name, field }) => [name, chanceIn(form.value(field), field)])
      .filter(([, chance]) => chance !== null);
    if (!given.length) throw new FieldError(shown[0]?.field ?? "", "Enter your chance, 0 to 100.");
    box.receipt = await post("/api/forecasts", {
      market_id: market.id,
      probabilities: Object.fromEntries(given),
      note: form.value("note").trim() || null,
      client_id: box.id,
    });
    rereadMarket();
  }
  const repeats = outcomes
    .map(({ name }) => name)
    .filter((name) => already_forecast.includes(name));
  const repeated = repeats.length < outcomes.length ? repeats.join(", ") : "this market";
  return form.element(
    send,
    { class: "stack tight", "aria-label": "Your forecast" },
    h(
      "p.note",
      null,
      "It goes on the record, a signed list of forecasts and results, and is scored against the price when the market ends.",
    ),
    repeats.length > 0 &&
      notice(
        "warn",
        `You have already forecast ${repeated}. Another forecast stays on the record, but is not scored.`,
      ),
    market.untradable_reason &&
      notice("warn", `A forecast is not scored now, because ${market.untradable_reason}.`),
    h(
      "div.fields",
      null,
      shown.map(({ name, field, probability }) =>
        form.field({
          name: field,
          label: `Your chance of ${name}`,
          unit: "%",
          hint: probability === null ? "No price" : `The price is ${percent(probability)}.`,
          props: { inputmode: "decimal" },
        }),
      ),
    ),
    shown.length < outcomes.length &&
      button(`Show all ${outcomes.length}`, () => (box.showsAll = true), { class: "quiet small" }),
    form.field({
      name: "note",
      label: "Why",
      hint: "If you share your record, its readers see this.",
      props: { placeholder: "Optional" },
    }),
    h(
      "div.row",
      null,
      form.submitButton("Record it"),
      h(
        "span.note",
        null,
        "It cannot be changed or withdrawn, and only your first forecast of a market is scored.",
      ),
    ),
  );
}

/** @param {Api.ForecastReceipt} receipt */
function recorded({ outcomes, caution, proof, forecaster }) {
  const isScored = outcomes.some(({ is_scored }) => is_scored);
  const withEdge = outcomes.filter(({ kelly_share }) => kelly_share > 0);
  return h(
    "div.stack.tight",
    { role: "status" },
    notice(
      isScored ? "good" : "warn",
      isScored
        ? "It is on the record. When the market ends, it is scored on "
        : "It is not scored, but it is on the record. See ",
      h("a", { href: hrefTo("record", "forecaster", forecaster) }, "your page in Record"),
      ".",
    ),
    outcomes.map(({ sentence }) => h("p", null, sentence)),
    h("p.note", null, outcomes.some(({ cost }) => cost !== null) && `${caution} `, proof),
    withEdge.length > 0 &&
      disclosure(
        "The arithmetic of your number",
        h(
          "p.note",
          null,
          "This is not a stake to place. The Kelly formula takes your number to be the exact chance, ",
          "and this to be your only bet. If your number is off, betting that much loses money fast.",
        ),
        withEdge.map(({ side, kelly_share }) =>
          h("p.note", null, `Kelly share for ${side}: ${percent(kelly_share, 1)} of a bankroll.`),
        ),
      ),
  );
}
