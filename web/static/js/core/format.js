// Formatting numbers for display. A figure that is missing is shown as missing, never as zero.

export const MISSING = "–";
const MINUS = "\u2212";

/** @typedef {number | null | undefined} Figure */

/** @type {Map<number, Intl.NumberFormat>} */
const byPlaces = new Map();

/** @param {Figure} value @param {number} [places] @param {string} [unit] @param {string} [plus] */
function written(value, places = 0, unit = "", plus = "") {
  if (value === null || value === undefined) return MISSING;
  const digits = { minimumFractionDigits: places, maximumFractionDigits: places };
  const format = byPlaces.get(places) ?? new Intl.NumberFormat("en-US", digits);
  byPlaces.set(places, format);
  const size = format.format(Math.abs(value));
  const sign = !/[1-9]/.test(size) ? "" : value < 0 ? MINUS : plus;
  return sign + (unit ? unit.replace("#", size) : size);
}

/** @param {Figure} value @param {number} [places] */
export const number = (value, places = 0) => written(value, places);

/** @param {Figure} value @param {number} [places] */
export const signed = (value, places = 0) => written(value, places, "", "+");

/** @param {Figure} value @param {number} [places] */
export const usd = (value, places = 2) => written(value, places, "$#");

/** @param {Figure} value */
export const signedUsd = (value) => written(value, 2, "$#", "+");

/** Formats a cost, to four places if it is under a cent. @param {Figure} value */
export const cost = (value) => usd(value, value && value < 0.01 ? 4 : 2);

/** Returns, in words, the parts of a sum that no provider reported. @param {Api.Spend} spend */
export const assumedParts = ({ unreported_usd, assumed_usd }) =>
  [
    unreported_usd > 0 && `${cost(unreported_usd)} assumed for calls that reported no cost`,
    assumed_usd > 0 && `${cost(assumed_usd)} at an assumed price`,
  ]
    .filter(Boolean)
    .join(", ");

/** Formats a share, never rounding to 0% or 100%. @param {Figure} share @param {number} [places] */
export function percent(share, places = 0) {
  const least = 0.5 / 10 ** (places + 2);
  if (share && share > 0 && share < least) return `<${10 ** -places}%`;
  if (share && share < 1 && share >= 1 - least) return `>${100 - 10 ** -places}%`;
  return written(share && share * 100, places, "#%");
}

/** @param {Figure} share */
export const points = (share) => written(share && share * 100, 1, "# pts", "+");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string | null | undefined} id @param {number} [length] */
export const short = (id, length = 8) =>
  // A wallet's id on RC1 is its address behind 24 zeros, which would make all players look alike.
  id?.replace(/^0{24}(?=[0-9a-f]{40}$)/, "").slice(0, length) ?? MISSING;

/** @param {string} words */
export const capitalised = (words) => words.charAt(0).toUpperCase() + words.slice(1);

/** @param {string} name Such as "mean_of_openings". */
export const inWords = (name) => capitalised(name.replaceAll("_", " "));

/** @param {Intl.DateTimeFormatOptions} options */
function dated(options) {
  const format = new Intl.DateTimeFormat("en-GB", options);
  return (/** @type {string | number | Date | null | undefined} */ moment) =>
    moment ? format.format(new Date(moment)) : MISSING;
}

export const day = dated({ day: "numeric", month: "short", year: "numeric" });
export const utcDay = dated({ day: "numeric", month: "short", timeZone: "UTC" });
export const clock = dated({ timeStyle: "medium" });
export const moment = dated({ day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds >= 86_400) return counted(Math.round(seconds / 86_400), "day");
  if (seconds >= 3600) return counted(Math.round(seconds / 3600), "hour");
  return counted(Math.round(seconds / 60), "minute");
}

/** Formats a period to follow "every", such as "day" or "3 hours". @param {number} seconds */
export const period = (seconds) => duration(seconds).replace(/^1 /, "");
