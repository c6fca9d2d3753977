import { h } from "../../core/dom.js";
import { clock, number, percent, short, signed, signedUsd, usd } from "../../core/format.js";
import { badge, card, code, empty, profit } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { gameLink, hole, inPlainWords } from "./labels.js";

/** @type {Record<string, string>} */
const SOURCES = {
  grid: "from the search",
  history: "from a past throw",
  manual: "set by you",
  manager: "set by the Assistant",
  "copy-seed": "copied from a rival",
};

/** @param {Pick<Api.RankedCandidate, "candidate">} ranked */
export const aim = ({ candidate: { x, y, angleDeg, speedPct, spinPct } }) => [
  `${number(angleDeg)}° at ${number(speedPct)}%`,
  h("p.note", null, `from ${number(x)}, ${number(y)} · spin ${signed(spinPct)}%`),
];

/** @param {Api.LatestSearch | null} search */
export function candidates(search) {
  const title = "Ranked candidates";
  if (!search?.candidates.length) {
    return card({ title }, empty("No candidates", "They are listed after each search."));
  }
  /** @param {Api.RankedCandidate} ranked */
  const name = ({ candidateHash, candidate }) => [
    code(short(candidateHash), candidateHash),
    candidateHash === search.winnerCandidateHash
      ? h("p", { title: candidate.source }, badge("Chosen", "good", "check"))
      : h("p.note", null, SOURCES[candidate.source] ?? candidate.source),
  ];
  const note = [
    "Game ",
    gameLink(search.gameId),
    ` at ${clock(search.ts)} (${inPlainWords([search.stoppedBy])}).`,
    " Base is the simulation's own score, at 1,000 points",
    " a dollar. Every style, even Neutral, adds points for goals besides profit.",
    " Style and overlay adjust only the order.",
    " The best of many simulated throws tends to do less well in play.",
  ];
  return card(
    { title, note },
    table(title, search.candidates, ({ rank }) => rank, [
      ["#", ({ rank }) => rank, "number"],
      ["Candidate", name],
      ["Simulated profit", ({ basePrediction }) => forecast(basePrediction), "number"],
      ["Aim", aim],
      ["Stake", ({ basePrediction }) => usd(basePrediction.valueUsd), "number"],
      [
        "Hole",
        ({ basePrediction: { holeType, winnerValuePct } }) => [
          hole(holeType, search.gameId),
          h("p.note", null, `wins ${percent(winnerValuePct / 100)}`),
        ],
      ],
      ["Base score", ({ baseScore }) => h("strong", null, number(baseScore.final)), "number"],
      ["Shifted by", shifts, "number"],
      [
        "Adjusted",
        ({ adjustedScore }) => h("strong.adjusted", null, number(adjustedScore.final)),
        "number",
      ],
    ]),
  );
}

/** @param {Api.RankedCandidate} ranked */
const shifts = ({ goalDelta, strategyDelta, overlay }) => [
  h("p.note", null, `style ${signed(goalDelta + strategyDelta)}`),
  h("p.note", null, `overlay ${signed(overlay.scoreDelta)}`),
];

/** @param {Api.Prediction} prediction */
const forecast = ({ pnlUsd, worstPnlUsd, bestPnlUsd }) => [
  profit(pnlUsd),
  h("p.note", null, `${signedUsd(worstPnlUsd)} to ${signedUsd(bestPnlUsd)}`),
];
