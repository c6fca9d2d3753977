// The latest cycles, settlements and decisions, in plain words.

import { h } from "../../core/dom.js";
import { clock, inWords, number, short, signedUsd, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { LLM } from "../../dock/llm.js";
import { badge, card, code, empty, profit, when } from "../../ui/parts.js";
import { gameLink, hole, inPlainWords, label, MEANINGS } from "./labels.js";

const MOST_ENTRIES = 14;

/** @typedef {{ key: string, ts: string, mark: Child, words: Child, note?: Child }} Entry */

/** @param {Api.ManagerState} state */
export function activity({ llmManager }) {
  /** @type {Resource<Api.RunEntry[]>} */
  const runs = watch("/api/logs/runs?limit=8");
  /** @type {Resource<Api.ResultEntry[]>} */
  const results = watch("/api/logs/results?limit=4");
  /** @type {Resource<{ rows: Api.AuditEntry[] }>} */
  const decisions = watch(`${LLM}/audit?limit=3`, 10_000, llmManager.pendingActions.length);
  return card(
    { title: "Activity", class: "activity" },
    when(runs, (cycles) => {
      // A game's throws each carry its whole profit, so it is told once.
      const byGame = new Map(results.data?.map((result) => [result.gameId, result]));
      const entries = [
        ...cycles.map(cycle),
        ...[...byGame.values()].map(settlement),
        ...(decisions.data?.rows ?? []).map(decision),
      ].sort((a, b) => b.ts.localeCompare(a.ts));
      return entries.length
        ? h(
            "ol.feed",
            { tabindex: 0, "aria-label": "Activity" },
            entries.slice(0, MOST_ENTRIES).map(item),
          )
        : empty("Nothing has happened yet", "The first cycle takes a few seconds.");
    }),
  );
}

/** @param {Entry} entry */
const item = ({ key, ts, mark, words, note }) =>
  h(
    "li",
    { key },
    h("div.row.apart", null, mark, h("span.note", null, clock(ts))),
    h("p", null, words),
    note && h("p.note", null, note),
  );

/** @param {Api.RunEntry} run @returns {Entry} */
function cycle({ ts, gameId, eligibilityCode, eligibility, search, topDetailed, ...run }) {
  const thrown = run.basePrediction;
  const verb = run.submitted ? "Threw" : run.mode === "dry-run" ? "Would throw" : "Tried to throw";
  const best = topDetailed[0];
  // The label COOLDOWN has said this one already.
  const reasons = eligibility.globalReasons.filter(
    (each) => each.toUpperCase() !== eligibilityCode,
  );
  return {
    key: `${ts} ${gameId}`,
    ts,
    mark: label(eligibilityCode),
    words:
      thrown && gameId
        ? [
            `${verb} ${usd(thrown.valueUsd)} in `,
            gameLink(gameId),
            `. In simulation the game made ${signedUsd(thrown.pnlUsd)}.`,
          ]
        : MEANINGS[eligibilityCode],
    note: search?.examinedCount
      ? [
          `${number(search.examinedCount)} candidates, ${number(search.simulations)} simulations`,
          best && [" · best ", code(short(best.candidateHash), best.candidateHash)],
          eligibility.notes.map((note) => ` · ${note}`),
        ]
      : [inPlainWords(reasons), ...eligibility.notes].filter(Boolean).join(" · "),
  };
}

/** @param {Api.ResultEntry} result @returns {Entry} */
function settlement({ decisionId, ts, gameId, actual }) {
  const { actualHoleType, predictedHoleType, actualPnlUsd } = actual.expectationVsActual;
  return {
    key: decisionId,
    ts,
    mark: badge("Settled", "accent"),
    words: [profit(actualPnlUsd), " on game ", gameLink(gameId), "."],
    note: `Our last ball: ${hole(actualHoleType, gameId)}; it predicted ${hole(predictedHoleType, gameId)}`,
  };
}

/** @param {Api.AuditEntry} row @returns {Entry} */
const decision = ({ id, ts, event, title }) => ({
  key: id,
  ts,
  mark: badge("Co-manager"),
  words: `${inWords(event)}: ${title}`,
});
