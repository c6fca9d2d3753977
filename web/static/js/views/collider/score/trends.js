import { h } from "../../../core/dom.js";
import { counted, moment, number, signedUsd, usd } from "../../../core/format.js";
import { axisAlong, axisOver, lineChart } from "../../../ui/chart.js";
import { card, empty } from "../../../ui/parts.js";

/** @param {Api.ScoreRange} range */
export function trends({ points }) {
  if (!points.length) return h("div.card", null, empty("No scored throw is in this range"));
  const note = `The newest ${counted(points.length, "throw")}.`;
  return h(
    "div.grid",
    null,
    card({ title: "Score over time", note }, overTime(points)),
    card(
      { title: "Simulated against actual profit", note: `${note} On the diagonal, it was right.` },
      profits(points),
    ),
  );
}

/** @param {Api.ScoreRange["points"]} points */
function overTime(points) {
  const scored = points.flatMap(({ ts, honestScore }) =>
    honestScore === null ? [] : { ts, honestScore },
  );
  return scored.length
    ? lineChart({
        label: "The honest score of each throw, in the order made",
        x: { ...axisAlong(scored.map(({ ts }) => moment(ts))), title: "Throws, in the order made" },
        y: {
          ...axisOver([100, ...scored.map(({ honestScore }) => honestScore)], number),
          title: "Score",
        },
        series: [
          {
            name: "Score",
            tone: "judge",
            points: scored.map(({ honestScore }, at) => [at, honestScore]),
          },
        ],
      })
    : empty("None of these has a headline score");
}

/** @param {Api.ScoreRange["points"]} points */
function profits(points) {
  /** @type {[number, number, string][]} */
  const pairs = points.flatMap(({ predictedPnlUsd: said, actualPnlUsd: made }) =>
    said === null || made === null
      ? []
      : [[said, made, `Simulated ${signedUsd(said)}, made ${signedUsd(made)}`]],
  );
  const axis = axisOver([0, ...pairs.flatMap((pair) => [pair[0], pair[1]])], usd);
  const { least, most } = axis;
  return lineChart({
    label: "The profit made on each game, against the profit simulated at the throw",
    x: { ...axis, title: "Simulated" },
    y: { ...axis, title: "Actual" },
    series: [
      {
        name: "Exactly right",
        tone: "faint",
        line: "dashed",
        points: [
          [least, least],
          [most, most],
        ],
      },
      { name: "A throw", tone: "judge", line: "none", marker: "dot", points: pairs },
    ],
  });
}
