// Starting a scan, following it, and its ranking.

import { goTo, hrefTo } from "../../core/address.js";
import { post, withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { assumedParts, cost, moment, points, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { venueOptions } from "../../core/venues.js";
import { command } from "../../ui/buttons.js";
import { statusBadge } from "../../ui/duel-badges.js";
import { FieldError, Form, numberIn } from "../../ui/form.js";
import { badge, card, disclosure, empty, lines, meter, notice, when } from "../../ui/parts.js";
import { duelRow } from "./history.js";
import { SetupFields } from "./setup-fields.js";

const [DAY_S, MOST_ROWS, MOST_LISTED] = [86_400, 20, 5];
const UNPROVEN =
  "This model is unproven: it has yet to beat the price over time. So a gap is only a reason to look.";
const form = new Form("scan");
const setup = new SetupFields(form);

/** @param {string} [jobId] Else the newest. */
export function scanTab(jobId) {
  /** @type {Resource<Api.NewestScan>} */
  const newest = watch("/api/scan", 10_000);
  return [
    when(newest, ({ scan }) => {
      const shown = jobId ?? scan?.scan_id;
      return shown && followed(shown, shown === scan?.scan_id ? "Latest scan" : "An earlier scan");
    }),
    card(
      {
        title: "Start a scan",
        note: "A scan debates many open markets within a budget, and ranks them by how far each forecast is from the price.",
      },
      orderForm(),
    ),
    recent(),
  ];
}

async function start() {
  const typed = (/** @type {string} */ name) =>
    numberIn(form.value(name).replace(/^\s*\$/, ""), name) ?? undefined;
  const days = typed("closes_within_s");
  if (days !== undefined && !(days > 0 && days <= 36_500)) {
    throw new FieldError("closes_within_s", "Enter a number of days, such as 7.");
  }
  /** @type {Api.Job} */
  const { job_id } = await post("/api/scan", {
    venues: [form.value("venues")].filter(Boolean),
    category: form.value("category").trim() || null,
    closes_within_s: days && days * DAY_S,
    min_liquidity_usd: typed("min_liquidity_usd"),
    budget_usd: typed("budget_usd"),
    limit: typed("limit"),
    ...setup.values(),
  });
  goTo("markets", "scan", job_id);
}

function orderForm() {
  /** @param {string} name @param {string} label @param {string} placeholder @param {string} [unit] */
  const figure = (name, label, placeholder, unit) =>
    form.field({ name, label, unit, props: { placeholder, inputmode: "decimal" } });
  const folded = h(
    "div.fields",
    null,
    figure("min_liquidity_usd", "Least liquidity", "0", "$"),
    figure("limit", "Most duels", "25"),
  );
  return form.element(
    start,
    { class: "order", "aria-label": "A new scan" },
    h(
      "div.fields.pairs",
      null,
      form.field({
        name: "venues",
        label: "Venue",
        options: [["", "All of them"], ...venueOptions()],
      }),
      form.field({ name: "category", label: "Category", props: { placeholder: "Any" } }),
      figure("closes_within_s", "Closes within", "Any", "days"),
      figure("budget_usd", "Budget", "1", "$"),
    ),
    h(
      "div.stack",
      null,
      setup.draw(folded),
      h("div.row", null, form.submitButton("Start the scan")),
    ),
  );
}

/** @param {string} job_id @param {string} title */
function followed(job_id, title) {
  /** @type {Resource<Api.JobReport>} */
  const report = watch(withQuery("/api/job", { job_id }));
  const aside = report.data && standing(report.data);
  return card(
    { title, note: report.data?.about, aside },
    when(report, ({ status, done, total, notices, error, scan }) => [
      status === "running" && !!total && meter(done / total, `${done} of ${total} duels`),
      error && notice("bad", error),
      status === "stopping" && h("p", null, "It stops once the model calls already paid for end."),
      scan?.why_nothing
        ? notice(
            "warn",
            scan.why_nothing,
            notices.map((line) => h("p.note", null, line)),
          )
        : scan && ranking(scan, status === "running" || status === "stopping"),
      scan && Object.values(scan.partial).map((why) => notice("warn", why)),
      !scan?.why_nothing && notices.length > 0 && disclosure("How it went", lines(notices)),
    ]),
  );
}

/** @param {Api.Job} job */
const standing = ({ job_id, status, done, total }) =>
  h(
    "div.row",
    null,
    !!total && h("span.note", null, `${done} of ${total} debated`),
    status === "done" && !done ? badge("Nothing debated", "warn") : statusBadge(status),
    status === "running" &&
      command("Stop the scan", () => post("/api/stop-job", { job_id }), {
        key: job_id,
        class: "small",
        done: "It is stopping. What it has paid for is kept.",
      }),
  );

/** @param {Api.ScanReport} scan @param {boolean} isRunning */
function ranking(scan, isRunning) {
  const { started_at, measure, spend, budget_usd, failed, results } = scan;
  const summary = [
    moment(started_at),
    `spent ${cost(spend.priced_usd)} of ${usd(budget_usd)}`,
    assumedParts(spend),
    scan.stopped_at_budget && "it reached its budget",
    failed.length > 0 && `${failed.length} failed`,
    results.length > MOST_ROWS && `the best ${MOST_ROWS} of ${results.length}`,
  ];
  return [
    h("p.note", null, summary.filter(Boolean).join(" · ")),
    results.length
      ? [
          h(
            "ul.feed",
            null,
            results.slice(0, MOST_ROWS).map((duel) => duelRow(duel, lead(duel))),
          ),
          measure === "disagreement" && h("p.note", null, UNPROVEN),
        ]
      : empty(isRunning ? "No verdict yet" : "It reached no verdict"),
  ];
}

/** @param {Api.DuelLine} duel */
const lead = ({ advice }) =>
  advice?.edge && advice.edge > 0
    ? [h("span.figure", null, points(advice.edge)), h("span.note", null, "after costs")]
    : h("span.note", null, "no edge");

function recent() {
  /** @type {Resource<Api.JobList>} */
  const { data } = watch("/api/jobs?limit=100", 5000);
  const scans = data?.jobs.filter(({ kind }) => kind === "scan") ?? [];
  const listed = scans.filter(({ status }, place) => place < MOST_LISTED || status === "running");
  const line = (/** @type {Api.Job} */ job) =>
    h(
      "li",
      { key: job.job_id },
      h("p", null, h("a", { href: hrefTo("markets", "scan", job.job_id) }, job.about)),
      h("div.row.apart", null, h("span.note", null, moment(job.asked_at)), standing(job)),
    );
  return scans.length > 1 && card({ title: "Recent scans" }, h("ul.feed", null, listed.map(line)));
}
