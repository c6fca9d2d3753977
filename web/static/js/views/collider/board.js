// A board at one frame of its replay. Every position is the engine's own.

import { h } from "../../core/dom.js";
import { usd } from "../../core/format.js";
import { holeName, WIN } from "./labels.js";

const TRAIL_STEPS = 30;
export const PATHS_SHOWN = 3;

/** @type {WeakMap<Api.Replay, { scenery: VNode, paths: VNode }>} */
const standing = new WeakMap();

/** @param {number[][]} points */
const corners = (points) => points.map(([x, y]) => `${x},${y}`).join(" ");

/** A ball that leaves by one side comes in at the other, with no line between. @param {number[][]} points @param {number} width */
const track = (points, width) =>
  points
    .map(([x = 0, y], at) => {
      const last = points[at - 1]?.[0];
      return `${last === undefined || Math.abs(x - last) > width / 2 ? "M" : "L"}${x},${y}`;
    })
    .join("");

/** @param {string} look @param {Api.Outline} outline */
function shape(look, { points, radius }) {
  const [only] = points.length === 1 ? points : [];
  return only
    ? h("circle", { class: look, cx: only[0], cy: only[1], r: radius })
    : h("polygon", { class: look, points: corners(points) });
}

/** @param {Api.Replay} replay @param {number} frame @param {boolean} showsPaths */
export function board(replay, frame, showsPaths) {
  const { scene, stride, balls, flippers } = replay;
  // The same description each time, so that the renderer passes over what stands still.
  const still = standing.get(replay) ?? { scenery: scenery(scene), paths: paths(replay) };
  standing.set(replay, still);
  const poses = flippers[Math.min(Math.floor(frame / stride), flippers.length - 1)] ?? [];
  return h(
    "svg",
    {
      viewBox: `0 0 ${scene.width} ${scene.height}`,
      role: "img",
      "aria-label": `The board ${scene.name}`,
    },
    still.scenery,
    poses.map(([x, y, angle], index) =>
      h("polygon.solid", {
        points: corners(scene.flippers[index] ?? []),
        transform: `translate(${x} ${y}) rotate(${(angle * 180) / Math.PI})`,
      }),
    ),
    showsPaths && still.paths,
    balls.map((each) => ball(each, Math.floor((frame - (each.firstFrame ?? 0)) / stride), scene)),
  );
}

/** @param {Api.Scene["holes"][number] | undefined} hole */
const nameOf = (hole) => (hole ? holeName(hole.name) || `Type ${hole.type}` : "no hole");

/** @param {Api.Scene} scene */
function scenery({ inputBand: [left, top, right, bottom], solids, holes, blackhole }) {
  /** @param {string} name @param {Point} point @param {number} dy */
  const pole = (name, [x, y], dy) => [
    h("circle.pole", { cx: x, cy: y, r: 18 }),
    h("text.caption", { x, y, dy }, name),
  ];
  // Each caption is on the side away from the other pole, so that the two never meet.
  const away = blackhole && blackhole.anchor[1] > blackhole.controlPoint[1] ? 44 : -44;
  return h(
    "g",
    null,
    h("rect.band", { x: left, y: top, width: right - left, height: bottom - top, rx: 12 }),
    solids.map((solid) => shape("solid", solid)),
    holes.map((each) =>
      h(
        "g",
        null,
        h("title", null, `Hole type ${each.type}`),
        shape(each.type === WIN ? "hole win" : "hole", each),
        h("text", { x: each.center[0], y: each.center[1], dy: "0.35em" }, nameOf(each)),
      ),
    ),
    blackhole && [
      pole("anchor", blackhole.anchor, away),
      pole("control point", blackhole.controlPoint, -away),
    ],
  );
}

/** @param {Api.Replay} replay */
const paths = ({ candidates, scene }) =>
  h(
    "g",
    null,
    candidates.slice(0, PATHS_SHOWN).map(({ rank, path }) => {
      const [x, y] = path[0] ?? [];
      return [
        h("path.track.candidate", {
          d: track(path, scene.width),
          class: rank === 1 ? "best" : null,
        }),
        x !== undefined && h("text.rank", { x, y, dy: `${0.6 - rank}em` }, `#${rank}`),
      ];
    }),
  );

/** One that has landed stays, faintly, where it was last seen. @param {Api.BallPath} ball @param {number} step @param {Api.Scene} scene */
function ball({ path, own, valueUsd, symbol, holeType }, step, { width, holes }) {
  const at = path[Math.min(step, path.length - 1)];
  if (!at) return null;
  const [[x, y, radius], hasLanded] = [at, step >= path.length];
  const trail = path.slice(own ? 0 : Math.max(0, step - TRAIL_STEPS), step + 1);
  return h(
    "g.ball",
    { class: `${own ? "own" : "rival"}${hasLanded ? " landed" : ""}` },
    h(
      "title",
      null,
      `${usd(valueUsd)} in ${symbol}, to ${nameOf(holes.find(({ type }) => type === holeType))}`,
    ),
    h("path.track", { d: track(trail, width) }),
    h("circle", { cx: x, cy: y, r: radius }),
    own && h("circle.core", { cx: x, cy: y, r: radius / 3 }),
  );
}
