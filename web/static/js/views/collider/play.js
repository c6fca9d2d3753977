// The planner at work: its controls, the board that it last searched, and what it made of it.

import { hrefTo } from "../../core/address.js";
import { post } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted, number, usd } from "../../core/format.js";
import { command } from "../../ui/buttons.js";
import { badge, card, disclosure, empty, profit, stats } from "../../ui/parts.js";
import { activity } from "./activity.js";
import { candidates } from "./candidates.js";
import { firstSteps, introduction, tokenFailure } from "./first-visit.js";
import { gameLink, label, MEANINGS, ofMoney } from "./labels.js";
import { followed, replay } from "./replay.js";
import { windowProgress } from "./score/window.js";
import { styleName } from "./setting-names.js";
import { steering } from "./steering.js";
import { restLeft, targetNotice } from "./target.js";

/** @param {Api.ManagerState} state */
export const play = (state) => [
  introduction(state),
  state.control && controls(state, state.control),
  tokenFailure(state),
  h("div.grid.lead", null, board(state), activity(state)),
  firstSteps(state),
  candidates(state.latestCandidates),
  steering(state),
];

/** @param {string} text @param {object} order @param {string} done @param {Props} [props] */
const control = (text, order, done, props) =>
  command(text, () => post("/api/control/action", order), { done, ...props });

/** @param {Api.ManagerState} seen @param {Api.Control} standing */
function controls(seen, standing) {
  const { planner, eligibilityCode, latestEligibility, profile, runtime } = seen;
  const why = ["WAIT", "NO-EDGE"].includes(eligibilityCode) ? latestEligibility?.notes.at(-1) : "";
  const { session, running } = planner;
  const { state, lastAction, lastMessage, isSessionOver } = standing;
  const isPlaying = state === "live";
  /** @param {string} name @param {string} action @param {number} throws */
  const scoring = (name, action, throws) =>
    control(
      `${name} (${throws})`,
      { action, throwsTarget: throws },
      `Playing, and scoring the next ${throws} throws.`,
      {
        class: "small",
        "aria-disabled": !running || isSessionOver,
      },
    );
  return h(
    "section.card",
    { "aria-label": "Controls" },
    h(
      "div.row",
      null,
      control(isSessionOver ? "Start a new session" : "Start", { action: "start" }, "Playing.", {
        class: "primary",
        "aria-disabled": !running || isPlaying,
      }),
      control("Stop", { action: "stop" }, "Paused.", { "aria-disabled": !running || !isPlaying }),
      running && (isPlaying ? badge("Playing", "good", "play") : badge("Paused", "warn", "pause")),
      h(
        "span.note.grow",
        null,
        !lastAction?.throwsTarget && lastMessage,
        running &&
          (isPlaying
            ? " It throws by itself until you press Stop."
            : " It makes no throw until you press Start."),
      ),
    ),
    stats(
      [
        "Last look for a throw",
        label(eligibilityCode),
        [MEANINGS[eligibilityCode], why, isPlaying && restLeft(planner)].filter(Boolean).join(" "),
      ],
      [ofMoney("Session profit"), profit(session?.realisedUsd), stopLoss(runtime)],
      [
        "Throws",
        number(session?.throws),
        session && `${counted(session.gamesSettled, "game")} settled`,
      ],
      [
        ofMoney("At stake"),
        usd(session?.openUsd),
        session && `in ${counted(session.openThrows, "throw")}`,
      ],
      ["Style", styleName(profile?.doctrinePack), profile && `${profile.effective.riskMode} risk`],
    ),
    targetNotice(seen),
    standing.window &&
      h(
        "p",
        null,
        `${windowProgress(standing)} `,
        h("a", { href: hrefTo("collider", "score") }, "See its score"),
      ),
    disclosure(
      "Score a run of throws",
      h(
        "div.row",
        null,
        scoring("Snapshot", "calibrate", 20),
        scoring("Calibrate", "calibrate", 100),
        scoring("Cleanse", "full_clean", 1000),
      ),
      h(
        "p.note",
        null,
        planner.isStaking ? "Each starts staking" : "Each starts play, which only plans here",
        ", and scores that many throws by themselves. Play goes on afterwards. Cleanse also leaves",
        " earlier throws out of the honest score, until you reset its window.",
      ),
    ),
  );
}

/** @param {Api.PlannerSettings | null} settings */
function stopLoss(settings) {
  if (!settings) return "stop-loss unknown: the settings cannot be read";
  return settings.stopLossUsd === null ? "no stop-loss" : `stop-loss ${usd(settings.stopLossUsd)}`;
}

/** @param {Api.ManagerState} state */
function board({ latestCandidates, latestEligibility, planner }) {
  const gameId = followed(latestCandidates?.gameId);
  const live = latestEligibility?.perGame.find((game) => game.gameId === gameId);
  return gameId
    ? replay(gameId, planner, { aside: gameLink(gameId, "Open this game"), version: live?.throws })
    : card(
        { title: "Replay" },
        empty("No board has been searched yet", "The first one will play here."),
      );
}
