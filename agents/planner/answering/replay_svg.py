"""Chosen frames of a game as SVG pictures, for people and for models that can see."""

import math
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from agents.planner.answering.replay import scene
from shared.clock import now
from shared.collider.board import Board
from shared.collider.engines import Engine, Frame
from shared.collider.replays import BallPosition, Picture, Scene, Storyboard
from shared.collider.rules import WIN

_ASSET_COLOURS = ("#4da3ff", "#ffb84d", "#c792ea", "#5fd7c0", "#ff7eb6", "#d0d66b")
_HEADER = 36


def storyboard(
    engine: Engine, game_id: str, board: Board, asked: Sequence[int], *, exact: bool
) -> Storyboard:
    result, still = engine.run(board), scene(board)
    chosen = sorted({min(frame, result.end_frame) for frame in asked})
    frames = dict.fromkeys(chosen, Frame([], []))
    for number, frame in zip(range(chosen[-1] + 1), engine.frames(board), strict=False):
        if number in frames:
            frames[number] = frame

    def picture(number: int, frame: Frame) -> Picture:
        entered = sum(throw.enter_frame <= number for throw in board.throws)
        resolved = sum(capture.end_frame <= number for capture in result.per_throw)
        title = f"{board.name}: frame {number}, {entered} entered, {resolved} resolved"
        return Picture(
            frame=number,
            visible_throws=entered,
            resolved_throws=resolved,
            svg=_draw(still, board, frame, title),
            balls=[BallPosition(**ball._asdict()) for ball in frame.balls] if exact else None,
        )

    return Storyboard(
        game_id=game_id,
        mode="exact_replay_v1" if exact else "forecast_storyboard_v1",
        exact_physics=exact,
        generated_at=now(),
        final_frame=result.end_frame,
        selected_frames=chosen,
        notes=[
            f"Positions are the {engine.name} engine's own, for the throws now on the board.",
            "A later throw changes all that follows its entry, and on some maps the whole game.",
        ],
        frames=[picture(number, frame) for number, frame in frames.items()],
    )


def _draw(still: Scene, board: Board, frame: Frame, title: str) -> str:
    width, height = still.width, still.height
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", width=f"{width:g}")
    svg.set("height", f"{height:g}")
    svg.set("viewBox", f"0 0 {width:g} {height:g}")

    def add(tag: str, text: str | None = None, **attributes: object) -> None:
        written = {
            name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
            for name, value in attributes.items()
        }
        SubElement(svg, tag, written).text = text

    def shape(points: Sequence[Sequence[float]], radius: float, fill: str) -> None:
        if len(points) == 1:
            add("circle", cx=points[0][0], cy=points[0][1], r=radius, fill=fill)
        else:
            add("polygon", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points), fill=fill)

    def caption(text: str, x: float, y: float, anchor: str = "middle") -> None:
        add("text", text, x=x, y=y, fill="#fff", font_size=22, text_anchor=anchor)

    add("rect", width=width, height=height, fill="#10141c")
    left, top, right, bottom = still.input_band
    add("rect", x=left, y=top, width=right - left, height=bottom - top, fill="#1b2a44")
    for solid in still.solids:
        shape(solid.points, solid.radius, "#566076")
    for outline, pose in zip(still.flippers, frame.flippers, strict=False):
        shape(_placed(outline, *pose), 0, "#8892a8")
    for hole in still.holes:
        shape(hole.points, hole.radius, "#1f8f55" if hole.type == WIN else "#7a3140")
        caption(str(hole.type), hole.center[0], hole.center[1] + 8)
    for name, (x, y) in still.blackhole or ():
        add("circle", cx=x, cy=y, r=18, fill="none", stroke="#fff", stroke_dasharray=4)
        caption("anchor" if name == "anchor" else "control point", x, y - 24)
    colours = {id: _ASSET_COLOURS[n % len(_ASSET_COLOURS)] for n, id in enumerate(board.assets)}
    for ball in frame.balls:
        shape([(ball.x, ball.y)], ball.radius, colours[board.throws[ball.throw].asset])
    add("rect", width=width, height=_HEADER, fill="#000", opacity=0.7)
    caption(title, 12, 26, "start")
    return tostring(svg, encoding="unicode")


def _placed(
    outline: Iterable[Sequence[float]], x: float, y: float, angle: float
) -> list[tuple[float, float]]:
    cos, sin = math.cos(angle), math.sin(angle)
    return [(x + u * cos - v * sin, y + u * sin + v * cos) for u, v in outline]
