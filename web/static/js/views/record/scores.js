import { counted, day, inWords, number, percent, signed } from "../../core/format.js";
import { axisAlong, axisOver, CHANCES, lineChart } from "../../ui/chart.js";
import { table } from "../../ui/table.js";

/** @import { Series } from "../../ui/chart.js" */

export const GAIN =
  "A gain is the price's Brier score (its mean squared error) less the forecast's, so above zero beats the price. Its margin is a 95% interval by event, given from 30 events.";

/** @param {Api.Scoreboard["calibration"]} calibration */
export function calibrationChart(calibration) {
  /** @param {string} name @param {Series["marker"]} marker @returns {Series} */
  const series = (name, marker) => ({
    name: name === "final" ? "Forecast" : inWords(name),
    tone: name === "final" ? "judge" : name,
    marker,
    points: (calibration[name] ?? []).map(({ forecast, happened, n }) => [
      forecast,
      happened,
      `Said ${percent(forecast)}, happened ${percent(happened)}, in ${counted(n, "market")}`,
    ]),
  });
  return lineChart({
    label: "How often outcomes happened, against the chance that the forecast and the price gave",
    x: { ...CHANCES, title: "The chance given" },
    y: { ...CHANCES, title: "How often it happened" },
    series: [
      {
        name: "Perfect",
        tone: "faint",
        line: "dashed",
        points: [
          [0, 0],
          [1, 1],
        ],
      },
      ...[series("price", "square"), series("final", "diamond")].filter(
        ({ points }) => points.length,
      ),
    ],
  });
}

/** @param {Api.TimelinePoint[]} points */
export function gainOverTime(points) {
  const gains = points.map(({ judge, price }) => price - judge);
  return lineChart({
    label: "Its mean gain on the price, as markets were added",
    x: {
      ...axisAlong(points.map(({ made_at }) => day(made_at))),
      title: "Markets, in the order forecast",
    },
    y: { ...axisOver([0, ...gains], signed), title: "Gain on the price so far" },
    series: [{ name: "Gain", tone: "judge", points: gains.map((gain, at) => [at, gain]) }],
  });
}

/** @param {string} label @param {Api.Panel} panel @param {string[]} names */
export function scoreTable(label, { scores, against_price }, names) {
  const rows = names.filter(
    (name) => name !== "final" || scores.final?.brier !== scores.judge?.brier,
  );
  return table(label, rows, (name) => name, [
    ["Probability", (name) => inWords(name)],
    ["Gain on the price", (name) => asGain(against_price[name]), "number"],
    ["Brier score", (name) => number(scores[name]?.brier, 4), "number"],
    ["Markets", (name) => number(scores[name]?.n), "number"],
  ]);
}

/** One part alone would only repeat the whole. @param {string} kind @param {Record<string, Api.Panel>} panels */
export function partsTable(kind, panels) {
  const rows = Object.entries(panels);
  return (
    rows.length > 1 &&
    table(`By ${kind.toLowerCase()}`, rows, ([name]) => name, [
      [kind, ([name]) => name],
      ["Gain on the price", ([, panel]) => asGain(panel.against_price.final), "number"],
      ["Markets", ([, panel]) => number(panel.n), "number"],
    ])
  );
}

/** Turns the sign, so that above zero is good. @param {Api.Difference | null | undefined} difference */
export function asGain(difference) {
  if (!difference) return null;
  const { mean, interval_95 } = difference;
  const margin = interval_95 ? ` ± ${number((interval_95[1] ?? mean) - mean, 4)}` : "";
  return signed(-mean, 4) + margin;
}
