// An audit of a log that was kept elsewhere: the form, and the last report.

import { post, Refused } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted, number } from "../../core/format.js";
import { readVenues, venueOptions } from "../../core/venues.js";
import { chosenFile, fileField } from "../../ui/file-field.js";
import { FieldError, Form, numberIn } from "../../ui/form.js";
import { card, disclosure, lines, notice, profit, stats, when } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { asGain, calibrationChart, GAIN } from "./scores.js";
import { findings } from "./summary.js";
import { wealthChart, wealthInDollars } from "./trust.js";

/** @import { Column } from "../../ui/table.js" */

const LARGEST_FILE_BYTES = 15_000_000;
const MOST_SKIPPED_SHOWN = 10;
const OPTIONS_ID = "audit-options";
const form = new Form("audit");
/** @type {Api.LogAudit | null} */
let last = null;
/** What the gateway asked about the names that it guessed. */
let question = "";

export function logAudit() {
  return [when(readVenues(), order), last && report(last)];
}

/** What is wrong may be in a folded field, which must then be seen. */
const sendOrUnfold = () =>
  send().catch((error) => {
    document.getElementById(OPTIONS_ID)?.setAttribute("open", "");
    throw error;
  });

async function send() {
  question = "";
  const tooLarge = "That file is over 15 MB. Split it, or audit it from the command line.";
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
    const guess = error instanceof Refused && error.reply.guess;
    if (!guess) throw error;
    form.type("columns", [form.value("columns"), ...guess.columns].join("\n").trim());
    question = `${guess.question} If not, change it under “Venue, fees and column names”.`;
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

const order = () =>
  card(
    {
      title: "Audit a log",
      note: "Score the forecasts that you or a bot wrote down. Nothing is stored or put on the record.",
    },
    form.element(
      sendOrUnfold,
      { class: "stack tight" },
      fileField({
        id: "audit-file",
        label: "CSV or JSON Lines file",
        accept: ".csv,.tsv,.txt,.jsonl,.ndjson,.json",
        hint: "With probability, price (or bid and ask) and result.",
      }),
      h(
        "details",
        { id: OPTIONS_ID },
        h("summary", null, "Venue, fees and column names"),
        h("div.stack.tight", null, options()),
      ),
      h("div", { role: "status" }, question && notice("plain", question)),
      h("p", null, form.submitButton(question ? "Yes, audit it" : "Audit")),
    ),
  );

const options = () => [
  h(
    "div.fields.top",
    null,
    form.field({
      name: "venue",
      label: "Venue",
      options: [["", "None"], ...venueOptions()],
      hint: "Where to look up market ids that name none.",
    }),
    form.field({ name: "fee", label: "Fee rate", hint: "A share at p pays this × p × (1 − p)." }),
  ),
  form.field({
    name: "columns",
    label: "The log's own column names",
    rows: Math.max(2, form.value("columns").split("\n").length),
    hint: "One to a line, such as probability=estimate. It also reads time, forecaster, market, outcome, question, event, starts, ends and category.",
  }),
];

/** @param {Api.LogAudit} audit */
function report({ caveat, notes, doubts, forecasters, skipped, skipped_rows }) {
  const shown = skipped.slice(0, MOST_SKIPPED_SHOWN);
  return h(
    "div.stack",
    null,
    h("div", { role: "status" }, notice("plain", caveat)),
    skipped_rows > 0 &&
      notice("warn", lines([`Skipped ${counted(skipped_rows, "row")}:`, ...shown])),
    doubts.map((doubt) => notice("warn", doubt)),
    forecasters.map(forecaster),
    disclosure(
      "How it was read",
      notes.map((note) => h("p.note", null, note)),
    ),
  );
}

/** @param {Api.ForecasterAudit} audit */
const forecaster = (audit) =>
  card(
    { title: h("span.quoted", null, audit.name) },
    h("p.sentence", null, audit.verdict),
    findings(audit.findings),
    audit.flattery.length > 0 && [
      h("h3", null, "What may flatter it"),
      audit.flattery.map((each) => h("p", null, each.sentence)),
    ],
    audit.resolved > 0 && disclosure("Charts and scores", chartsAndScores(audit)),
  );

/** @param {Api.ForecasterAudit} audit */
function chartsAndScores(audit) {
  const { name, trust, flattery } = audit;
  return [
    stats(
      [
        "Resolved rows",
        number(audit.resolved),
        `of ${number(audit.rows)}, on ${counted(audit.events, "event")}`,
      ],
      ["Brier score", number(audit.brier, 4), `the price's is ${number(audit.price_brier, 4)}`],
      [
        "Bet another way",
        profit(audit.profit_usd),
        `from ${counted(audit.bets, "flat bet")} of $1, after costs`,
      ],
    ),
    h(
      "div.grid",
      null,
      trust.curve.length > 0 && wealthChart(name, trust.curve, trust.bar),
      calibrationChart({ final: audit.calibration }),
    ),
    table(
      `${name}, without what may flatter it`,
      [{ ...audit, name: "The whole log" }, ...flattery.map((each) => each.without)],
      (row) => row.name,
      figures("Rows counted"),
    ),
    h("p.note", null, GAIN),
    parts(name, "Gap to the price", audit.by_gap),
    parts(name, "Category", audit.by_category),
  ];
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
        [
          "$1 became",
          (row) => `${wealthInDollars(row.wealth)}${row.proven ? ", proven" : ""}`,
          "number",
        ],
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
  ["Gain", (row) => asGain(row.against_price), "number"],
  ["Flat bets", (row) => number(row.bets), "number"],
  ["Their profit", (row) => (row.bets ? profit(row.profit_usd) : null), "number"],
];
