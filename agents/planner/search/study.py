"""Learns a map's best launch regions by simulation.

Every ball of a simulated game is a sample of where a launch ends, so one run teaches a dozen.
Launch regions that tile the map are raced against each other, and each round keeps the best. The
last round only measures, so that what it reports is not flattered by having been chosen.

A study runs between cycles on a quarter of one core, and begins again if it is interrupted. Its
result is stored under a hash of the map and the engine. Only a map that later throws rewrite is
studied; on any other, the search aims at the winning holes.
"""

import math
import operator
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, product
from random import Random

from shared.collider.board import Board, Wager
from shared.collider.engines import Engine, EngineFault
from shared.collider.map_knowledge import HoleCounts, LearntRegion, MapKnowledge, Region
from shared.collider.rivals import rival_id
from shared.collider.rules import PPM, WIN, Rules
from shared.collider.throws import Controls, Limits, clamp
from shared.collider.units import E8

STUDY_SIMULATIONS = 3500
_BALLS = 12
_PROBES = 3
_COLUMNS = 12
_BAND = 0.1
"""The height of the top and bottom bands, as a share of the launch area's."""
_STYLES = (
    ((80, 100), (0, 15)),
    ((85, 95), (15, 55)),
    ((85, 95), (55, 100)),
    ((35, 55), (30, 100)),
    ((125, 145), (30, 100)),
)
"""Ranges of angle and speed: a drop, a firm and a hard throw down, and a shot to either side."""
_NARROW_AFTER = 5
"""After this round the best region meets the cores of the leaders, on even terms."""
_SPIN = 10
_FIELDS = (60, 24, 10, 4, 4, 2, 2)
"""How many regions go on from each round but the last."""
_SHIFT_AFTER = 3
"""After this round the leaders are joined by copies half a column to either side."""


def all_launches(limits: Limits) -> Region:
    """Return the region of all launches.

    Angles run from straight up, so that the downward ones form one range.
    """
    left, top, right, bottom = limits.input_bounds
    return Region(
        low=Controls(left, top, -90, 0, -100), high=Controls(right, bottom, 270, 100, 100)
    )


def probe_map(engine: Engine, board: Board) -> MapKnowledge:
    """Find out whether a later throw rewrites this map.

    Games are run with and without one more throw, which enters too late to touch anything.

    That throw is the lightest, since only a heavy one moves a black hole, and few are heavy.
    """
    rng, holes, is_rewritten = Random("first look"), Counter[int](), False
    for _ in range(_PROBES):
        game = _game(rng, board, [all_launches(board.physics).draw(rng) for _ in range(_BALLS)])
        light = min(game.throws, key=lambda throw: throw.mass_usd)
        wager = Wager(light.user, light.asset, light.amount, light.value_usd_e8)
        followed = game.plus(wager, light.launch, game.last_frame - 1)
        before, after = (engine.run(each).outcome(game) for each in (game, followed))
        is_rewritten |= before.end_frames != after.end_frames
        holes.update(before.holes)
    return MapKnowledge(is_rewritten=is_rewritten, holes=holes, simulations=2 * _PROBES)


def study_map(
    engine: Engine, board: Board, known: MapKnowledge, simulations: int = STUDY_SIMULATIONS
) -> Iterator[MapKnowledge]:
    """Yield what is known after each simulation, so that the caller sets the pace."""
    rng, whole = Random("study"), all_launches(board.physics)
    tallies = {region: Counter[int]() for region in _tiles(board.physics)}
    holes, spent = Counter(known.holes), known.simulations
    for number, places in enumerate((*_FIELDS, 0)):
        field = list(tallies)
        fresh = {region: Counter[int]() for region in field}
        # Many balls from a few regions would mostly hit each other, so the rest are random.
        spacing = min(math.ceil(2 * _BALLS / len(field)), 4)
        turns = cycle(field)
        for _ in range(simulations // (len(_FIELDS) + 1)):
            aims = [next(turns) for _ in range(_BALLS // spacing)]
            rng.shuffle(aims)
            aim_of = dict(zip(range(rng.randrange(spacing), _BALLS, spacing), aims, strict=True))
            game = _game(rng, board, [aim_of.get(ball, whole).draw(rng) for ball in range(_BALLS)])
            # The games are the same at each try, so one fault would end every study of this map.
            with suppress(EngineFault):
                for ball, hole in enumerate(engine.run(game).outcome(game).holes):
                    (fresh[aim_of[ball]] if ball in aim_of else holes)[hole] += 1
            spent += 1
            yield known
        worth = _worth_of_holes(board.rules, holes)
        if not places:
            regions = _proven(fresh, holes, worth)
            changes = {"holes": dict(holes), "regions": regions, "simulations": spent}
            yield known.model_copy(update=changes | {"is_complete": True})
            return
        scores = {each: _mean_and_error(tallies[each] + fresh[each], worth)[0] for each in field}
        leaders = sorted(field, key=scores.__getitem__, reverse=True)[:places]
        tallies = {each: tallies[each] + fresh[each] for each in leaders}
        if number == _SHIFT_AFTER:
            shifted = (_shifted(each, way, whole) for each in leaders for way in (-1, 1))
            tallies = {each: Counter[int]() for each in shifted} | tallies
        if number == _NARROW_AFTER:
            cores = (_core(each, whole) for each in leaders)
            tallies = {each: Counter[int]() for each in (leaders[0], *cores)}


def _tiles(limits: Limits) -> Iterator[Region]:
    left, top, right, bottom = limits.input_bounds
    width, band = (right - left) / _COLUMNS, _BAND * (bottom - top)
    for column, y, (angles, speeds) in product(range(_COLUMNS), (top, bottom - band), _STYLES):
        x = left + column * width
        yield Region(
            low=Controls(x, y, angles[0], speeds[0], -_SPIN),
            high=Controls(x + width, y + band, angles[1], speeds[1], _SPIN),
        )


def _shifted(region: Region, way: int, whole: Region) -> Region:
    low, high = region.low, region.high
    by = clamp(way * (high.x - low.x) / 2, whole.low.x - low.x, whole.high.x - high.x)
    return Region(low=low._replace(x=low.x + by), high=high._replace(x=high.x + by))


def _core(region: Region, whole: Region) -> Region:
    """Return a region's core.

    That is the middle half of each range, and of its band the quarter along the launch area's edge.
    """
    quarters = [(high - low) / 4 for low, high in zip(region.low, region.high, strict=True)]
    low = Controls(*map(operator.add, region.low, quarters))
    high = Controls(*map(operator.sub, region.high, quarters))
    top, bottom = (region.low.y, low.y) if region.low.y == whole.low.y else (high.y, region.high.y)
    return Region(low=low._replace(y=top), high=high._replace(y=bottom))


def _game(rng: Random, board: Board, throws: Sequence[Controls]) -> Board:
    """Return a game of these throws on the board's map.

    Only a stake's value bears on the physics, so its amount is nominal.
    """
    game = replace(board, document=board.document | {"throws": []}, throws=())
    for number, controls in enumerate(throws):
        wager = Wager(
            rival_id(number), rng.choice(sorted(board.assets)), 1, rng.randint(2, 10) * E8
        )
        game = game.plus(wager, controls.launch(board.physics))
    return game


def _worth_of_holes(rules: Rules, holes: HoleCounts) -> Counter[int]:
    """Return each hole's profit on a unit staked, in millionths.

    A winner takes its share of what is lost.
    """
    worth = Counter({hole: rule.returned - PPM for hole, rule in rules.items()})
    lost = sum(rules[hole].losers * count for hole, count in holes.items() if hole in rules)
    worth[WIN] += lost // max(holes.get(WIN, 0), 1)
    return worth


def _mean_and_error(holes: Counter[int], worth: Mapping[int, int]) -> tuple[float, float]:
    values = [worth[hole] for hole in holes.elements()]
    if len(values) < 2:
        return -math.inf, 0.0
    return statistics.fmean(values), statistics.stdev(values) / math.sqrt(len(values))


def _proven(
    measured: Mapping[Region, Counter[int]], holes: Counter[int], worth: Mapping[int, int]
) -> list[LearntRegion]:
    """Return the regions that beat random throws, and are not clearly worse than the best."""
    scores = {region: _mean_and_error(counts, worth) for region, counts in measured.items()}
    best, usual = max(scores.values())[0], _mean_and_error(holes, worth)[0]
    return [
        LearntRegion(low=region.low, high=region.high, holes=measured[region])
        for region, (mean, error) in scores.items()
        if mean - error > usual and mean + error >= best
    ]
