// Token amounts. Base units can pass 2^53, so they are strings and BigInts, and never floats.

/**
 * Formats a token amount exactly, unless `places` cuts it short.
 * @param {string | bigint} units
 * @param {number} decimals
 * @param {number} [places]
 */
export function fromUnits(units, decimals, places = decimals) {
  const value = BigInt(units);
  const digits = (value < 0n ? -value : value).toString().padStart(decimals + 1, "0");
  const point = digits.length - decimals;
  const fraction = digits.slice(point, point + places).replace(/0+$/, "");
  return `${value < 0n ? "-" : ""}${digits.slice(0, point)}${fraction && `.${fraction}`}`;
}

/** @param {string} typed @param {number} decimals */
export function toUnits(typed, decimals) {
  const [, whole = "", fraction = ""] = /^(\d*)(?:\.(\d*))?$/.exec(typed.trim()) ?? [];
  if (!whole && !fraction) throw new Error("Enter an amount, such as 12.5.");
  if (fraction.length > decimals) throw new Error(`It has at most ${decimals} decimal places.`);
  return BigInt(whole + fraction.padEnd(decimals, "0")).toString();
}

/** @param {string | bigint} units @param {Api.AssetMeta | undefined} asset */
export function quantity(units, asset) {
  if (!asset) return `${units} base units`;
  const cut = fromUnits(units, asset.decimals, 4);
  const shown = /[1-9]/.test(cut) ? cut : fromUnits(units, asset.decimals);
  const grouped = shown.replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en-US"));
  return grouped.replace("-", "\u2212");
}

/** @param {string | bigint} units @param {Api.AssetMeta | undefined} asset */
export const amount = (units, asset) => quantity(units, asset) + (asset ? ` ${asset.symbol}` : "");

/** @param {Record<string, string>} byAsset @param {Assets} assets */
export const amounts = (byAsset, assets) =>
  Object.entries(byAsset).map(([id, units]) => amount(units, assets[id]));

/** Returns an approximate ratio, for the length of a bar. @param {bigint} part @param {bigint} whole */
export const shareOf = (part, whole) => (whole ? Number((part * 1000n) / whole) / 1000 : 0);
