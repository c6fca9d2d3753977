// An audit of a log that was kept elsewhere: the form, and the last report.

import { post, sentenceOf } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted, number, signed } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { chosenFile, fileField } from "../../ui/file-field.js";
import { FieldError, Form, numberIn } from "../../ui/form.js";
import { card, disclosure, lines, notice, profit, stats, when } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { calibrationChart } from "./scores.js";
import { dollars, STATUS_BADGES, wealthChart } from "./trust.js";

/** @import { Column } from "../../ui/table.js" */

const LARGEST_FILE_BYTES = 15_000_000;
const MOST_SKIPPED_SHOWN = 10;
const SUGGESTION = "If these are right, name the columns so: ";
const form = new Form("audit");
/** @type {Api.LogAudit | null} */
let last = null;

export function logAudit() {
  /** @type {Resource<Api.VenueList>} */
  const venues = watch("/api/venues", 60_000);
  return [when(venues, order), last && report(last)];
}

async function send() {
  const tooLarge = "That file is over 15 MB; audit it with `mesh record audit`.";
  const body = {
    ...(await chosenFile("audit-file", LARGEST_FILE_BYTES, tooLarge)),
    columns: columnsIn(form.value("columns")),
    venue: form.value("venue") || null,
    fee: numberIn(form.value("fee"), "fee") ?? 0,
  };
  last = null;
  try {
    last = await post("/api/record/audit", body);
  } catch (error) {
    const [cause, pairs] = sentenceOf(error).split(SUGGESTION);
    if (!pairs) throw error;
    form.type(
      "columns",
      `${form.value("columns")}\n${pairs.replaceAll(/, (?=\w+=)/g, "\n")}`.trim(),
    );
    throw new FieldError("columns", `${cause}Check these names, then audit it again.`);
  }
}

/** Reads `COLUMN=NAME` pairs, one to a line. @param {string} typed */
function columnsIn(typed) {
  const pairs = typed.split("\n").filter((each) => each.trim());
  if (!pairs.every((pair) => pair.includes("="))) {
    throw new FieldError("columns", "Write each line as COLUMN=NAME, such as result=status.");
  }
  return Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
}

/** @param {Api.VenueList} list */
const order = ({ venues }) =>
  card(
    {
      title: "Audit a log",
      note: "Score the forecasts that you or a bot wrote down. Nothing is stored or put on the record.",
    },
    form.element(
      send,
      { class: "stack tight" },
      h(
        "div.fields.top",
        null,
        fileField({
          id: "audit-file",
          label: "CSV or JSON Lines file",
          accept: ".csv,.tsv,.txt,.jsonl,.ndjson,.json",
          hint: "With probability, price (or bid and ask) and result.",
        }),
        form.field({
          name: "venue",
          label: "Venue (optional)",
          options: [["", "None"], ...venues.map(venueOption)],
          hint: "Where to look up market ids that name none.",
        }),
        form.field({
          name: "fee",
          label: "Fee rate (optional)",
          hint: "A share at p pays this × p × (1 − p).",
        }),
      ),
      form.field({
        name: "columns",
        label: "The log's own column names (optional)",
        rows: Math.max(2, form.value("columns").split("\n").length),
        hint: "One to a line, such as probability=est_prob. It also reads time, forecaster, market, outcome, question, event, starts, ends and category.",
      }),
      h("p", null, form.submitButton("Audit")),
    ),
  );

/** @param {Api.VenueList["venues"][number]} venue @returns {[string, string]} */
const venueOption = ({ name, title }) => [name, title];

/** @param {Api.LogAudit} audit */
function report({ caveat, notes, forecasters, skipped, skipped_rows }) {
  const shown = skipped.slice(0, MOST_SKIPPED_SHOWN);
  return h(
    "div.stack",
    null,
    h("div", { role: "status" }, notice("plain", caveat)),
    skipped_rows > 0 &&
      notice("warn", lines([`Skipped ${counted(skipped_rows, "row")}:`, ...shown])),
    forecasters.map(forecaster),
    card(
      { title: "How it was read" },
      notes.map((note) => h("p.note", null, note)),
    ),
  );
}

/** @param {Api.ForecasterAudit} audit */
function forecaster(audit) {
  const { name, trust, flattery } = audit;
  return card(
    { title: name, aside: STATUS_BADGES[trust.status]() },
    h("p.sentence", null, audit.verdict),
    stats(
      [
        "Resolved rows",
        number(audit.resolved),
        `of ${number(audit.rows)}, on ${counted(audit.events, "event")}`,
      ],
      ["Brier score", number(audit.brier, 4), "lower is better"],
      ["Price's Brier score", number(audit.price_brier, 4), "on the same rows"],
      ["Profit after costs", profit(audit.profit_usd), `on ${counted(audit.bets, "bet")} of $1`],
      [
        "$1 has become",
        dollars(trust.wealth),
        `over ${counted(trust.counted, "event")}${trust.overdue ? `; ${number(trust.overdue)} overdue, taken as lost` : ""}`,
      ],
    ),
    audit.resolved > 0 && [
      h(
        "div.grid",
        null,
        trust.curve.length > 0 && wealthChart(name, trust.curve, trust.bar),
        calibrationChart({ final: audit.calibration }),
      ),
      h("h3", null, "What may flatter it"),
      flattery.length ? flattery.map((each) => h("p", null, each.sentence)) : "Nothing was found.",
      table(
        `${name}, without what may flatter it`,
        [{ ...audit, name: "The whole log" }, ...flattery.map((each) => each.without)],
        (row) => row.name,
        figures("Rows counted"),
      ),
      h(
        "p.note",
        null,
        "A score below zero beats the price. Its range is a 95% interval by event.",
      ),
      parts(name, "Gap to the price", audit.by_gap),
      parts(name, "Category", audit.by_category),
    ],
  );
}

/** @param {string} whose @param {string} kind @param {Api.AuditPart[]} rows */
function parts(whose, kind, rows) {
  const by = `by ${kind.toLowerCase()}`;
  const charts = rows
    .filter((row) => row.resolved)
    .map((row) =>
      h("div", null, h("h4", null, row.name), calibrationChart({ final: row.calibration })),
    );
  return (
    rows.length > 0 && [
      h("h3", null, `Figures ${by}`),
      table(`${whose}, ${by}`, rows, (row) => row.name, [
        ...figures(kind),
        ["Wealth", (row) => `${dollars(row.wealth)}${row.proven ? ", proven" : ""}`, "number"],
      ]),
      disclosure(`Calibration ${by}`, h("div.grid", null, charts)),
    ]
  );
}

/** @param {string} heading @returns {Column<Api.AuditFigures>[]} */
const figures = (heading) => [
  [heading, (row) => row.name],
  ["Rows", (row) => number(row.resolved), "number"],
  ["Events", (row) => number(row.events), "number"],
  ["Score", ({ against_price }) => against_price && score(against_price), "number"],
  ["Bets", (row) => number(row.bets), "number"],
  ["Profit", (row) => (row.bets ? profit(row.profit_usd) : null), "number"],
];

/** @param {Api.Difference} difference */
function score({ mean, interval_95 }) {
  const margin = interval_95 ? ` ± ${number((interval_95[1] ?? mean) - mean, 4)}` : "";
  return signed(mean, 4) + margin;
}
