import { h } from "../../core/dom.js";
import { counted, day, inWords, number, percent, signed } from "../../core/format.js";
import { axisAlong, axisOver, CHANCES, lineChart } from "../../ui/chart.js";
import { card, empty, when } from "../../ui/parts.js";
import { table } from "../../ui/table.js";

/** @import { Series } from "../../ui/chart.js" */

/** @param {Api.Panel} panel @param {string} note */
const about = ({ name }, note) => (name ? `For ${name}. ${note}` : note);

const unscored = () =>
  empty("Nothing is scored yet", "A forecast is scored once its market resolves.");

/** @param {Api.Scoreboard} board */
export function calibration({ overall, calibration }) {
  return card(
    {
      title: "Calibration",
      note: about(overall, "On the diagonal, things happen as often as was said."),
    },
    calibration.final ? calibrationChart(calibration) : unscored(),
  );
}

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

/** @param {Api.Scoreboard} board @param {Resource<Api.Timeline>} timeline */
export const overTime = ({ overall }, timeline) =>
  card(
    {
      title: "Score against the market",
      note: about(overall, "The forecasts are ahead while their line is the lower."),
    },
    when(timeline, ({ points }) =>
      points.length
        ? lineChart({
            label: "The forecasts' and the price's mean Brier scores, as markets were added",
            x: {
              ...axisAlong(points.map(({ made_at }) => day(made_at))),
              title: "Markets, in the order forecast",
            },
            y: {
              ...axisOver(
                points.flatMap(({ judge, price }) => [judge, price]),
                number,
              ),
              title: "Mean Brier score so far",
            },
            series: [
              {
                name: "Price",
                tone: "price",
                line: "dashed",
                points: points.map(({ price }, at) => [at, price]),
              },
              {
                name: "Forecast",
                tone: "judge",
                points: points.map(({ judge }, at) => [at, judge]),
              },
            ],
          })
        : unscored(),
    ),
  );

/** @param {Api.Scoreboard} board */
export function forecasters({ overall, by_model }) {
  const tables = Object.values(by_model)
    .filter(({ n, trust }) => n && trust)
    .map((panel) => scoreTable(panel.name, panel, Object.keys(panel.scores)));
  if (overall.scores.mine) tables.push(scoreTable("What you gave with duels", overall, ["mine"]));
  return card(
    {
      title: "Scores",
      note: "Below zero beats the price. The range is a 95% interval, clustered by event.",
    },
    tables.length ? tables : unscored(),
  );
}

/** @param {string} whose @param {Api.Panel} panel @param {string[]} names */
function scoreTable(whose, { scores, against_price }, names) {
  const rows = names.filter(
    (name) => name !== "final" || scores.final?.brier !== scores.judge?.brier,
  );
  function gap(/** @type {string} */ name) {
    const found = against_price[name];
    const interval = found?.interval_95?.map((end) => signed(end, 3)).join(" to ");
    return found && [signed(found.mean, 3), h("p.note", null, interval ?? "too few to tell")];
  }
  return [
    h("h3", null, whose),
    table(`Scores of ${whose}`, rows, (name) => name, [
      ["Probability", (name) => inWords(name)],
      ["Markets", (name) => number(scores[name]?.n), "number"],
      ["Brier", (name) => number(scores[name]?.brier, 3), "number"],
      ["Less the price's", gap, "number"],
    ]),
  ];
}
