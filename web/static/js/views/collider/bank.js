import { post } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted, moment, short, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { amount, fromUnits, quantity, shareOf, toUnits } from "../../core/units.js";
import { command } from "../../ui/buttons.js";
import { Form, numberIn } from "../../ui/form.js";
import { card, code, empty, meter, notice, profit, stats, when } from "../../ui/parts.js";
import { assetsOf, isTestMoney, ofMoney } from "./labels.js";
import { save } from "./setting-fields.js";
import { labelOf } from "./setting-names.js";

const FLOWS = /** @type {const} */ ([
  ["out", "Out"],
  ["pending", "Pending"],
  ["in", "In"],
]);
const NO_FLOW = { out: "0", pending: "0", in: "0", net: "0" };
const form = new Form("bank");
/** Saved, and not yet shown by a poll. The next save must build on them. @type {Map<string, string>} */
const unseenReserves = new Map();

/** @param {Api.ManagerState} state */
export function bank(state) {
  const { planner, settings } = state;
  const assets = assetsOf(planner);
  const lastSeen = Object.fromEntries(planner.balances.map((each) => [each.asset, each.amount]));
  /** @type {Resource<{ balances: ByAsset }>} */
  const wallet =
    planner.running && !planner.problem
      ? watch("/api/bank/balances", 5000)
      : { data: { balances: lastSeen } };
  /** @type {Resource<{ flows: Record<string, Api.AssetFlow> | null }>} */
  const moved = watch("/api/bank/flows", 5000);
  /** @type {Resource<Api.Appraisal>} */
  const priced =
    planner.running && !planner.problem
      ? watch("/api/manager/appraisal", 15_000, JSON.stringify(wallet.data?.balances))
      : {};
  return [
    faucet(state, priced.data),
    when(wallet, ({ balances }) =>
      when(moved, ({ flows }) => {
        const ids = Object.keys({ ...balances, ...flows }).sort();
        const cards = ids.map((id) =>
          holding(
            id,
            assets[id],
            balances[id] ?? "0",
            priced.data?.worthUsd[id],
            flows?.[id],
            settings,
          ),
        );
        return ids.length
          ? h("div.holdings", null, cards)
          : h("div.card", null, empty("The wallet is empty", "Request test tokens to play."));
      }),
    ),
  ];
}

/** @param {Api.PlannerView} planner @param {Api.Appraisal | undefined} priced */
function totals({ session }, priced) {
  const unpriced = Object.values(priced?.worthUsd ?? {}).filter((worth) => worth === null).length;
  return stats(
    [
      ofMoney("In the wallet"),
      usd(priced?.walletUsd),
      unpriced ? `without ${counted(unpriced, "asset")} with no price` : "at the latest prices",
    ],
    [
      ofMoney("At stake"),
      usd(session?.openUsd),
      session && `in ${counted(session.openThrows, "throw")}`,
    ],
    [ofMoney("Session profit"), profit(session?.realisedUsd), "at each game's own prices"],
  );
}

/** @param {Api.ManagerState} state @param {Api.Appraisal | undefined} priced */
function faucet({ planner, onboarding, settings }, priced) {
  const request = command("Request Test Tokens", () => post("/api/bank/request-tokens"), {
    class: "primary",
    done: "The faucet accepted a request for 1,000 test USDC.",
    "aria-disabled": !planner.running,
  });
  const asked = onboarding?.requestedTestTokensAt;
  return card(
    {
      title: "Wallet",
      note: [
        code(short(onboarding?.user, 16), onboarding?.user),
        asked && ` · tokens last requested ${moment(asked)}`,
      ],
      aside: request,
    },
    totals(planner, priced),
    onboarding?.tokenState === "failed" &&
      notice("bad", "The last request failed. ", onboarding.requestTestTokensFailure),
    settings &&
      h(
        "div.fields",
        null,
        form.field({
          name: "targetBalanceUsd",
          label: labelOf("targetBalanceUsd"),
          unit: "USD",
          stored: String(settings.targetBalanceUsd ?? ""),
          props: { placeholder: "None" },
          save: (typed) => save({ targetBalanceUsd: numberIn(typed) }),
        }),
      ),
  );
}

/**
 * @param {string} id
 * @param {Api.AssetMeta | undefined} asset
 * @param {string} balance
 * @param {number | null | undefined} worthUsd
 * @param {Record<string, Api.AssetFlow>[string] | undefined} moved
 * @param {Api.PlannerSettings | null} settings
 */
function holding(id, asset, balance, worthUsd, moved, settings) {
  const flow = moved ?? NO_FLOW;
  const total = FLOWS.reduce((sum, [name]) => sum + BigInt(flow[name]), 0n);
  const net = BigInt(flow.net);
  const bars = FLOWS.map(([name, text]) => {
    const reading = amount(flow[name], asset);
    return h(
      "li",
      null,
      h("span", null, text),
      meter(shareOf(BigInt(flow[name]), total), reading),
      h("strong", null, reading),
    );
  });
  return card(
    {
      title: asset?.symbol ?? short(id),
      note: `A ${isTestMoney() ? "test " : ""}token to stake on throws.`,
      class: "asset",
    },
    stats(
      ["Current", quantity(balance, asset), typeof worthUsd === "number" && usd(worthUsd)],
      [
        "Net this session",
        h(
          "span",
          { class: net ? (net > 0n ? "gain" : "loss") : null },
          net > 0n && "+",
          quantity(net, asset),
        ),
      ],
    ),
    h("ul.outcomes", null, bars),
    asset && settings && reserveField(form, asset, settings),
  );
}

/** @param {Form} form @param {Api.AssetMeta} asset @param {Api.PlannerSettings} settings */
export function reserveField(form, { asset, symbol, decimals }, settings) {
  const stored = settings.reserveBalanceBase;
  const reserves = typeof stored === "string" ? { [settings.asset]: stored } : stored;
  if (unseenReserves.get(asset) === (reserves[asset] ?? "0")) unseenReserves.delete(asset);
  return form.field({
    name: `reserve-${asset}`,
    label: `${symbol} reserve`,
    unit: symbol,
    hint: "Never staked.",
    stored: fromUnits(reserves[asset] ?? "0", decimals),
    async save(typed) {
      unseenReserves.set(asset, toUnits(typed || "0", decimals));
      const reserveBalanceBase = { ...reserves, ...Object.fromEntries(unseenReserves) };
      try {
        await post("/api/settings", { reserveBalanceBase });
      } catch (error) {
        unseenReserves.delete(asset);
        throw error;
      }
    },
  });
}
