import { withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted, number, signed } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { segmented } from "../../ui/buttons.js";
import { card, empty, facts, notice, when } from "../../ui/parts.js";
import { coverage, reveals } from "./score/evidence.js";
import { layerCards, lens } from "./score/layers.js";
import { chosenRange, rangeCard } from "./score/range.js";
import { trends } from "./score/trends.js";
import { windowCard } from "./score/window.js";

const MODES = /** @type {const} */ (["Raw", "Vs starting score"]);
const EVERY_MS = 5000;
/** @type {(typeof MODES)[number]} */
let mode = "Raw";

export function honestScore() {
  const range = chosenRange();
  /** @type {Resource<Api.HonestScore>} */
  const honest = watch("/api/manager/honest-score?limit=8", EVERY_MS);
  /** @type {Resource<Api.ScoreRange>} */
  const ranged = watch(withQuery("/api/manager/score-range", range ?? {}), EVERY_MS);
  const isRaw = mode === "Raw";
  return [
    h(
      "div.row.apart",
      null,
      h(
        "p.muted",
        null,
        "How well the planner foresees its games. It measures foresight, not profit.",
      ),
      segmented("Scale", MODES, mode, (chosen) => {
        mode = chosen;
      }),
    ),
    honest.data && windowCard(honest.data),
    when(honest, (score) => {
      if (range && !ranged.data) return [when(ranged, trends), rangeCard()];
      const means = (range && isRaw && ranged.data) || score;
      if (!score.recent.length) {
        const advice =
          "A forecast is committed before each throw, and scored when its game settles.";
        return h("div.card", null, empty("No throw has been scored yet", advice));
      }
      return [
        range &&
          notice(
            "plain",
            "A range is set. The starting score, coverage and evidence are not narrowed by it.",
          ),
        h(
          "div.grid",
          null,
          headline(means, score, isRaw),
          lens(means, isRaw ? null : score.baseline.layers),
        ),
        layerCards(means, score.baseline.layers, isRaw),
        when(ranged, trends),
        h("div.grid", null, coverage(score), rangeCard()),
        reveals(score.recent),
      ];
    }),
  ];
}

/** @param {Means} means @param {Api.HonestScore} score @param {boolean} isRaw */
function headline({ honestScore, counts, candidateBrier }, { baseline }, isRaw) {
  const { baselineScorePct, currentScorePct, liftPct, sampleCountUsed } = baseline.headline;
  const [figure, unit, about] = isRaw
    ? [
        number(honestScore, 1),
        "of 100",
        "100 less the mean of the outcome, value and timing errors.",
      ]
    : [
        signed(liftPct, 1),
        "% lift",
        `From ${number(baselineScorePct, 1)} to ${number(currentScorePct, 1)}, as a share of the room that there was to move.`,
      ];
  return card(
    { title: "Honest score", note: "Collider calls it the Honest Performance Score." },
    h("div", null, h("p.giant", null, figure, h("span", null, unit)), h("p.muted", null, about)),
    facts([
      [
        "Scored",
        `${number(counts.scoredRows)} of ${counted(counts.revealRows, "settled throw")}, in ${counted(counts.uniqueGames, "game")}`,
      ],
      [
        "Starting score",
        `${number(baselineScorePct, 1)}, from its first ${counted(sampleCountUsed, "throw")}, ${baseline.calibration.status === "stabilized" ? "after which it held steady" : "and not yet steady"}. Progress is measured from it.`,
      ],
      ["Brier score, own ball", `${number(candidateBrier, 3)} (0 is best, 2 worst)`],
    ]),
    h(
      "p.note",
      null,
      "Balls that had already landed can flatter the headline. They cannot flatter the Brier score.",
    ),
  );
}
