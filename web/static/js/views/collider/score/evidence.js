// What the score rests on: which forecasts were made, and the commits and reveals themselves.

import { call } from "../../../core/api.js";
import { h } from "../../../core/dom.js";
import { MISSING, moment, number, short } from "../../../core/format.js";
import { command } from "../../../ui/buttons.js";
import { card, code } from "../../../ui/parts.js";
import { table } from "../../../ui/table.js";
import { gameLink } from "../labels.js";

const BY_QUEUE = /** @type {const} */ (["Outcome", "Value", "Temporal"]);
const DOWNLOAD_MS = 10_000;

/** @param {Api.HeatmapCell} cell @param {number} [colspan] */
const heat = ({ pct, covered, possible }, colspan) =>
  h(
    "td",
    { colspan, "--heat": (pct ?? 0) / 100 },
    h("strong", null, pct === null ? MISSING : `${number(pct)}%`),
    h("span", null, `${covered} of ${possible}`),
  );

/** @param {Api.HonestScore} score */
export function coverage({ heatmap }) {
  const columns = Object.keys(heatmap.Outcome);
  /** @param {string} name @param {Child} cells */
  const row = (name, cells) => h("tr", null, h("th", { scope: "row" }, name), cells);
  return card(
    {
      title: "Coverage",
      note: "Whether a forecast was made, not whether it was right: for our next ball, then by how far back in the queue a ball was.",
    },
    h(
      "table.heatmap",
      null,
      h(
        "thead",
        null,
        h(
          "tr",
          null,
          ["Layer", ...columns].map((name) => h("th", { scope: "col" }, name)),
        ),
      ),
      h(
        "tbody",
        null,
        BY_QUEUE.map((layer) =>
          row(
            layer,
            Object.values(heatmap[layer]).map((cell) => heat(cell)),
          ),
        ),
        row("Game", heat(heatmap.Game, columns.length)),
      ),
    ),
  );
}

/** A plain link could not carry the gateway's token. @param {Api.ArtifactReference} reference */
async function download({ cid }) {
  const answer = await call(`/api/artifacts/${encodeURIComponent(cid)}`, {});
  const href = URL.createObjectURL(new Blob([answer?.text ?? ""], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: `${cid}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** @param {Api.ArtifactReference} reference @param {string} kind */
const artifact = (reference, kind) => [
  code(short(reference.sha256Hex, 12), reference.sha256Hex),
  " ",
  command("Download", () => download(reference), {
    key: reference.cid,
    class: "quiet small",
    "aria-label": `Download ${kind} ${short(reference.sha256Hex, 12)}`,
  }),
];

/** @param {Api.ResultEntry[]} results */
export const reveals = (results) =>
  card(
    {
      title: "Commits and reveals",
      note: "A commit is the forecast, sealed before a throw; a reveal sets it beside the result. Each throw carries its commit's SHA-256 onto the chain. A download is the exact bytes that were hashed.",
    },
    table("Commits and reveals", results, (row) => row.decisionId, [
      ["Settled", (row) => moment(row.ts)],
      ["Game", (row) => gameLink(row.gameId)],
      ["Score", (row) => number(row.honestScore.honestScore, 1), "number"],
      ["Brier", (row) => number(row.honestScore.properScore.candidateBrier, 3), "number"],
      ["Commit", (row) => artifact(row.predictionCommit, "commit")],
      ["Reveal", (row) => artifact(row.predictionReveal, "reveal")],
    ]),
  );
