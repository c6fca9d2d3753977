import { h } from "../../core/dom.js";
import { moment, number } from "../../core/format.js";
import { card, code, notice, stats } from "../../ui/parts.js";

/** @param {Api.Stamping} stamping */
export const stamps = ({ forecasts, stamped, predating, last_at, last_by, warning }) =>
  card(
    {
      title: "Time stamps",
      note: "An outside authority signs the record's hash with the time, after each live forecast.",
    },
    warning && notice("warn", warning),
    stats(
      ["Stamped", `${number(stamped)} of ${number(forecasts)}`, "live forecasts"],
      ["Before the market's end", number(predating), "shown to anybody who verifies"],
      ["Last stamp", last_at ? moment(last_at) : "None yet", last_by],
    ),
    h("p.muted", null, "For a page to share, run ", code("mesh record export --html record.html")),
  );
