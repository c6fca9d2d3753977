"""The practice engine's physics, compiled by numba.

It uses only arithmetic and square roots on 64-bit floats, with no fast-math, so a run is the same
bit for bit every time. All that changes is in one array of balls, so a copy of it is a fork.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# The columns of the array of balls. The first six are a launch.
X, Y, ANGLE, VX, VY, SPIN, RADIUS, MASS, FRICTION, BOUNCE, DRAG, SPIN_DRAG = range(12)
ENTER_FRAME, VALUE, START_X, START_Y, START_MASS, CALM_UNTIL, HOLE, END_FRAME = range(12, 20)
BALL_COLUMNS = 20
WAITING, FLYING = -2, -1
"""The values of the `HOLE` column, until it holds the index of the hole that took the ball."""

# The columns of the array of edges. A circle is an edge of no length with a thickness.
AX, AY, DX, DY, INVERSE_LENGTH2, THICKNESS, EDGE_FRICTION, EDGE_BOUNCE, EDGE_HOLE = range(9)

_RESTING_SPEED = 20.0
_CORE_PX, _VISIBLE_PX, _PULL = 10.0, 26.0, 2600.0


class World(NamedTuple):
    edges: Floats
    cell_starts: Ints
    cell_edges: Ints
    """The edges within a ball's reach of each cell in turn, from that cell's start."""
    grid_x: float
    grid_y: float
    cell_px: float
    columns: int
    rows: int
    left: float
    right: float
    frame_s: float
    substeps: int
    top_speed: float
    gravity_x: float
    gravity_y: float
    first_overtime: int
    second_overtime: int
    gravity_step: float
    gravity_ramp: float
    slippery_at_last: bool
    black_hole_mode: int
    black_hole_strength: float


@njit(cache=True, nogil=True)
def advance(world: World, balls: Floats, frame: int, stop_frame: int) -> int:
    """Step until `stop_frame`, or until every ball has been captured. Returns the frame."""
    flying = np.empty(len(balls), np.int64)
    dt = world.frame_s / world.substeps
    while frame < stop_frame:
        count, waiting = _activate_balls(balls, flying, frame)
        if count + waiting == 0:
            break
        gravity_y = world.gravity_y + world.gravity_step * (frame > world.first_overtime)
        grip = 1.0
        if frame > world.second_overtime:
            gravity_y += world.gravity_step + world.gravity_ramp * (frame - world.second_overtime)
            grip = 0.0 if world.slippery_at_last else 1.0
        if world.black_hole_mode and len(balls) >= 3:
            _black_hole(world, balls, flying[:count], frame)
        for _ in range(world.substeps):
            for a in range(count):
                if balls[flying[a], HOLE] == FLYING:
                    _move(world, balls, flying[a], gravity_y, dt)
            _collide_balls(balls, flying[:count], grip)
            for a in range(count):
                if balls[flying[a], HOLE] == FLYING:
                    _touch_edges(world, balls, flying[a], grip, frame)
        frame += 1
    return frame


@njit(cache=True, inline="always")
def _activate_balls(balls: Floats, flying: Ints, frame: int) -> tuple[int, int]:
    """Let in the balls that are due, list those in flight, and count them and those to come."""
    count, waiting = 0, 0
    for i in range(len(balls)):
        if balls[i, HOLE] == WAITING and balls[i, ENTER_FRAME] <= frame:
            balls[i, HOLE] = FLYING
        waiting += balls[i, HOLE] == WAITING
        if balls[i, HOLE] == FLYING:
            flying[count] = i
            count += 1
    return count, waiting


@njit(cache=True, inline="always")
def _move(world: World, balls: Floats, i: int, gravity_y: float, dt: float) -> None:
    vx = (balls[i, VX] + world.gravity_x * dt) / (1 + dt * balls[i, DRAG])
    vy = (balls[i, VY] + gravity_y * dt) / (1 + dt * balls[i, DRAG])
    speed2 = vx * vx + vy * vy
    # Any faster, and a ball could pass through an edge between two steps.
    if speed2 > world.top_speed * world.top_speed:
        scale = world.top_speed / math.sqrt(speed2)
        vx, vy = vx * scale, vy * scale
    x = balls[i, X] + vx * dt
    if x < world.left:
        x += world.right - world.left
    elif x > world.right:
        x -= world.right - world.left
    balls[i, X], balls[i, VX], balls[i, VY] = x, vx, vy
    balls[i, Y] += vy * dt
    balls[i, SPIN] /= 1 + dt * balls[i, SPIN_DRAG]
    balls[i, ANGLE] += balls[i, SPIN] * dt


@njit(cache=True, inline="always")
def _touch_edges(world: World, balls: Floats, i: int, grip: float, frame: int) -> None:
    across = (balls[i, X] - world.grid_x) / world.cell_px
    down = (balls[i, Y] - world.grid_y) / world.cell_px
    if 0 <= across < world.columns and 0 <= down < world.rows:
        cell = int(down) * world.columns + int(across)
        for place in range(world.cell_starts[cell], world.cell_starts[cell + 1]):
            e, edges = world.cell_edges[place], world.edges
            px, py = balls[i, X] - edges[e, AX], balls[i, Y] - edges[e, AY]
            along = (px * edges[e, DX] + py * edges[e, DY]) * edges[e, INVERSE_LENGTH2]
            along = min(max(along, 0.0), 1.0)
            px, py = px - along * edges[e, DX], py - along * edges[e, DY]
            reach = balls[i, RADIUS] + edges[e, THICKNESS]
            if px * px + py * py >= reach * reach:
                continue
            if edges[e, EDGE_HOLE] >= 0:
                balls[i, HOLE], balls[i, END_FRAME] = edges[e, EDGE_HOLE], frame
                break
            friction = grip * (balls[i, FRICTION] + edges[e, EDGE_FRICTION]) / 2
            bounce = (balls[i, BOUNCE] + edges[e, EDGE_BOUNCE]) / 2
            _rebound(balls, i, -1, px, py, reach, friction, bounce)


@njit(cache=True)
def _collide_balls(balls: Floats, flying: Ints, grip: float) -> None:
    for a in range(1, len(flying)):
        i = flying[a]
        for b in range(a):
            j = flying[b]
            px, py = balls[i, X] - balls[j, X], balls[i, Y] - balls[j, Y]
            reach = balls[i, RADIUS] + balls[j, RADIUS]
            if px * px + py * py < reach * reach and balls[i, HOLE] == balls[j, HOLE] == FLYING:
                friction = grip * (balls[i, FRICTION] + balls[j, FRICTION]) / 2
                bounce = (balls[i, BOUNCE] + balls[j, BOUNCE]) / 2
                _rebound(balls, i, j, px, py, reach, friction, bounce)


@njit(cache=True)
def _rebound(
    balls: Floats,
    i: int,
    j: int,
    px: float,
    py: float,
    reach: float,
    friction: float,
    bounce: float,
) -> None:
    """Part ball i from ball j, or from something fixed if j is -1. (px, py) points at i."""
    distance = math.sqrt(px * px + py * py)
    nx, ny = (px / distance, py / distance) if distance > 0 else (0.0, -1.0)
    share, vx, vy = 1.0, balls[i, VX], balls[i, VY]
    rim_speed = balls[i, SPIN] * balls[i, RADIUS]
    if j >= 0:
        share = balls[j, MASS] / (balls[i, MASS] + balls[j, MASS])
        vx, vy = vx - balls[j, VX], vy - balls[j, VY]
        rim_speed += balls[j, SPIN] * balls[j, RADIUS]
    push, rub = 0.0, 0.0
    closing = -(vx * nx + vy * ny)
    if closing > 0:
        push = closing * (1 + bounce * (closing > _RESTING_SPEED))
        # A disc's rim gives way three times as easily as its centre.
        slip = vy * nx - vx * ny - rim_speed
        rub = min(max(-slip / 3, -friction * push), friction * push)
    for ball, part in ((i, share), (j, share - 1)):
        if ball >= 0:
            balls[ball, X] += part * nx * (reach - distance)
            balls[ball, Y] += part * ny * (reach - distance)
            balls[ball, VX] += part * (push * nx - rub * ny)
            balls[ball, VY] += part * (push * ny + rub * nx)
            balls[ball, SPIN] -= abs(part) * 2 * rub / balls[ball, RADIUS]


@njit(cache=True)
def _black_hole(world: World, balls: Floats, flying: Ints, frame: int) -> None:
    """Apply the black hole's pull.

    It sits where the heaviest throw so far entered, and sends balls to the anchor.
    """
    heaviest, anchor_x, anchor_y, weight = -1, 0.0, 0.0, 0.0
    for i in range(len(balls)):
        if balls[i, HOLE] != WAITING:
            if heaviest < 0 or balls[i, START_MASS] > balls[heaviest, START_MASS]:
                heaviest = i
            if i < 3:
                anchor_x += balls[i, START_X] * balls[i, VALUE]
                anchor_y += balls[i, START_Y] * balls[i, VALUE]
                weight += balls[i, VALUE]
    if weight == 0:
        return
    strength, mode = world.black_hole_strength, world.black_hole_mode
    size = strength * min(math.sqrt(math.sqrt(1 + balls[heaviest, START_MASS])), 4.0)
    shrink = min(max(1 - 0.1 * strength, 0.35), 1.0)
    for i in flying:
        px, py = balls[heaviest, START_X] - balls[i, X], balls[heaviest, START_Y] - balls[i, Y]
        distance, visible = math.sqrt(px * px + py * py), _VISIBLE_PX * size
        if distance < _CORE_PX * size and frame >= balls[i, CALM_UNTIL]:
            balls[i, X], balls[i, Y] = anchor_x / weight, anchor_y / weight
            balls[i, CALM_UNTIL] = frame + 1 / world.frame_s
            balls[i, RADIUS] *= shrink if mode in (2, 4) else 1.0
            balls[i, MASS] *= shrink if mode in (3, 4) else 1.0
        elif 0 < distance < 2.5 * visible:
            softened = visible * visible / (distance * distance + visible * visible)
            pull = _PULL * strength * softened * world.frame_s / distance
            balls[i, VX] += px * pull
            balls[i, VY] += py * pull
