// Playing a game's replay. It draws itself each frame, without redrawing the page around it.

import { h, render } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { ONCE, watch } from "../../core/poll.js";
import { button } from "../../ui/buttons.js";
import { legendEntry } from "../../ui/chart.js";
import { icon } from "../../ui/icons.js";
import { card, empty, when } from "../../ui/parts.js";
import { board, PATHS_SHOWN } from "./board.js";
import { noteHoles } from "./labels.js";

const DWELL_MS = 12_000;
const LONGEST_STEP_MS = 100;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

const player = {
  /** @type {Api.Replay | null} */
  replay: null,
  /** @type {Element | null} */
  stage: null,
  frame: 0,
  isPlaying: false,
  showsPaths: true,
  /** The reader has taken the controls, so the board must not change under them. */
  isHeld: false,
  request: 0,
};
const following = { gameId: "", since: 0 };

/** The game to show, of those searched one after another. Each replay plays to its end. @param {string | undefined} newest */
export function followed(newest) {
  const isBusy = player.stage?.isConnected && (player.isPlaying || player.isHeld);
  const hasDwelt = !following.gameId || performance.now() - following.since > DWELL_MS;
  if (newest && newest !== following.gameId && hasDwelt && !isBusy) {
    Object.assign(following, { gameId: newest, since: performance.now() });
  }
  return following.gameId;
}

/**
 * @param {string} gameId
 * @param {Api.PlannerView} planner
 * @param {{ aside?: Child, version?: unknown }} options A new `version` has the game traced again.
 */
export function replay(gameId, { running }, { aside, version }) {
  if (!running) {
    return card(
      { title: "Replay" },
      empty("No replay", "It takes the planner's engine to draw one."),
    );
  }
  /** @type {Resource<Api.Replay>} */
  const traced = watch(`/api/manager/replay?gameId=${encodeURIComponent(gameId)}`, ONCE, version);
  const { scene, engine } = traced.data ?? {};
  if (scene) noteHoles(gameId, scene);
  return card(
    {
      title: scene ? `Replay: ${scene.name}` : "Replay",
      note: `True positions${engine ? `, from the ${engine} engine` : ""}. A later throw changes what follows.`,
      class: "replay",
      aside,
    },
    when(traced, (found) => h("div.stack.tight", { island: (stage) => show(stage, found) })),
  );
}

/** @param {Element} stage @param {Api.Replay} found */
function show(stage, found) {
  if (stage === player.stage && found === player.replay) return;
  const isNew = stage !== player.stage || found.gameId !== player.replay?.gameId;
  Object.assign(player, { stage, replay: found });
  if (isNew) {
    Object.assign(player, { frame: stillness.matches ? found.finalFrame : 0, isHeld: false });
    setPlaying(!stillness.matches);
  }
  draw();
}

/** @param {boolean} isPlaying */
function setPlaying(isPlaying) {
  player.isPlaying = isPlaying;
  cancelAnimationFrame(player.request);
  let last = performance.now();
  function advance(/** @type {number} */ now) {
    const { replay, stage } = player;
    if (!replay || !stage?.isConnected) return setPlaying(false);
    const elapsed = Math.min(Math.max(now - last, 0), LONGEST_STEP_MS);
    last = now;
    player.frame = Math.min(player.frame + elapsed / replay.frameMs, replay.finalFrame);
    player.isPlaying = player.frame < replay.finalFrame;
    if (player.isPlaying) player.request = requestAnimationFrame(advance);
    draw();
  }
  if (isPlaying) player.request = requestAnimationFrame(advance);
}

/** @param {() => void} change */
const byHand = (change) => {
  player.isHeld = true;
  change();
  draw();
};

function draw() {
  const { stage, replay, isPlaying, showsPaths } = player;
  if (!stage || !replay) return;
  const { finalFrame, candidates } = replay;
  const frame = Math.min(Math.floor(player.frame), finalFrame);
  function toggle() {
    if (frame === finalFrame) player.frame = 0;
    setPlaying(!isPlaying);
  }
  function seek(/** @type {Typed} */ event) {
    player.frame = Number(event.target.value);
    setPlaying(false);
  }
  const togglePaths = () => {
    player.showsPaths = !showsPaths;
  };
  render(stage, [
    h("div.board", null, board(replay, frame, showsPaths)),
    replay.scene.blackhole &&
      h("p.note", null, "A black hole at the control point sends balls back out at the anchor."),
    h(
      "div.scrubber",
      null,
      button(icon(isPlaying ? "pause" : "play"), () => byHand(toggle), {
        "aria-label": isPlaying ? "Pause" : "Play",
      }),
      h("input", {
        type: "range",
        min: 0,
        max: finalFrame,
        value: String(frame),
        "aria-label": "Frame",
        oninput: (/** @type {Typed} */ event) => byHand(() => seek(event)),
      }),
      h("span.note", null, `${number(frame)} / ${number(finalFrame)}`),
    ),
    h(
      "div.row.apart",
      null,
      h(
        "ul.legend",
        null,
        legendEntry({ name: "Ours, with a centre dot", tone: "gold", marker: "dot" }),
        legendEntry({ name: "Rivals", tone: "price", marker: "dot", line: "none" }),
      ),
      candidates.length > 0 &&
        h(
          "label.check",
          null,
          h("input", {
            type: "checkbox",
            checked: showsPaths,
            onchange: () => byHand(togglePaths),
          }),
          `Paths of the top ${Math.min(candidates.length, PATHS_SHOWN)} candidates`,
        ),
    ),
  ]);
}
