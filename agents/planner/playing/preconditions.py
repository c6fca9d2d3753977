"""The checks that come before any search: on the session, and on each game."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from shared.collider.chain import GameSummary
from shared.collider.control import AutoPause
from shared.collider.eligibility import GameEligibility, Reason
from shared.collider.settings import PlannerSettings
from shared.collider.units import E8, from_e8
from shared.store.collider_throws import SessionTotals

_LONGEST_GAME_COOLDOWN = timedelta(seconds=20)
_UNKNOWN_FATE_WAIT = timedelta(minutes=2)
"""A stake of unknown fate stops all play this long, and play in its own game until it is known."""

PAUSES: dict[Reason, tuple[AutoPause, str]] = {
    "target_profit": ("auto_pause_target_profit", "the profit target is reached"),
    "session_cap": ("auto_pause_max_throws", "the session's throws are used up"),
    "stop_loss": ("auto_pause_stop_loss", "the stop-loss is reached"),
}


def session_gate(settings: PlannerSettings, position: SessionTotals, at: datetime) -> Reason | None:
    profit, most_throws = from_e8(position.realised_e8), settings.max_throws_per_session
    if settings.target_profit_usd is not None and profit >= settings.target_profit_usd:
        return "target_profit"
    if most_throws is not None and position.throws >= most_throws:
        return "session_cap"
    # Open stakes may yet win it back, so until they settle they only block, in `StakeLimits`.
    if (
        settings.stop_loss_usd is not None
        and from_e8(position.worst_loss_e8) >= settings.stop_loss_usd
        and not position.open
    ):
        return "stop_loss"
    if position.has_pending_intent:
        return "cooldown"
    if position.last_throw_at and timedelta(0) <= at - position.last_throw_at < _cooldown(settings):
        return "cooldown"
    if any(
        abs(at - each.ts) < _UNKNOWN_FATE_WAIT for each in position.open if each.fate == "unknown"
    ):
        return "cooldown"
    return None


def survey(
    games: Sequence[GameSummary],
    settings: PlannerSettings,
    position: SessionTotals,
    examined_at: Mapping[str, datetime],
    at: datetime,
) -> list[GameEligibility]:
    """Return each game's eligibility, in the order to try them.

    That is: least recently examined, then fewest own throws, then largest stake.
    """
    own = Counter(decision.game_id for decision in position.open)
    in_doubt = {decision.game_id for decision in position.unconfirmed}
    rest = _rest(settings)

    def judge(game: GameSummary) -> GameEligibility:
        seen, most = examined_at.get(game.game_id), settings.max_throws_per_game
        checks: dict[Reason, bool] = {
            "cooldown": game.game_id in in_doubt or bool(seen and timedelta(0) <= at - seen < rest),
            "per_game_cap": most is not None and own[game.game_id] >= most,
            "below_min_game_stake": from_e8(game.stake) < (settings.min_game_stake_usd or 0),
        }
        return GameEligibility(
            game_id=game.game_id,
            eligible=not any(checks.values()),
            reasons=[reason for reason, applies in checks.items() if applies],
            throws=game.throws,
            stake=game.stake,
            stake_usd=game.stake / E8,
            min_throw_value=game.throw_min_value,
            status=game.status,
        )

    def order(game: GameSummary) -> tuple[float, int, int, str]:
        seen = examined_at.get(game.game_id)
        return seen.timestamp() if seen else 0, own[game.game_id], -game.stake, game.game_id

    return [judge(game) for game in sorted(games, key=order)]


def next_chance(
    settings: PlannerSettings,
    position: SessionTotals,
    examined_at: Mapping[str, datetime],
    at: datetime,
) -> datetime | None:
    """Return when the cooldown in force at `at` ends: the session's, or else a game's."""
    if position.last_throw_at and at < (end := position.last_throw_at + _cooldown(settings)):
        return end
    ends = [seen + _rest(settings) for seen in examined_at.values()]
    return min((end for end in ends if end > at), default=None)


def _rest(settings: PlannerSettings) -> timedelta:
    return min(_cooldown(settings), _LONGEST_GAME_COOLDOWN)


def _cooldown(settings: PlannerSettings) -> timedelta:
    return timedelta(milliseconds=settings.min_millis_between_live_throws or 0)
