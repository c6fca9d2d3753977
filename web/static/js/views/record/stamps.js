import { h } from "../../core/dom.js";
import { moment, number } from "../../core/format.js";
import { stats } from "../../ui/parts.js";

/** @param {Api.Stamping} stamping */
export const stamps = ({ forecasts, stamped, predating, last_at, last_by }) => [
  stats(
    ["Stamped", `${number(stamped)} of ${number(forecasts)}`, "live forecasts"],
    ["Before the market's end", number(predating), "shown to anybody who verifies"],
    ["Last stamp", last_at ? moment(last_at) : "None yet", last_by],
  ),
  h(
    "p.note",
    null,
    "An outside authority signs the record's hash with the time, after each live forecast. ",
    "The command line can export the record as a page that anybody can check.",
  ),
];
