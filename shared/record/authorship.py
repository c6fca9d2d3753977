"""Checks that each figure in a forecast's entry was signed by the agent that gave it."""

import math
from collections.abc import Callable

from mesh.errors import MeshError
from mesh.message import Message
from shared.duel.forecaster import OUTSIDE
from shared.duel.lineup import JUDGE_ROLES
from shared.duel.log_odds_pool import possible_pools
from shared.names import BEAR, BULL, JUDGE
from shared.protocol.duel import DuelReview, DuelVerdict, Turn
from shared.protocol.record import (
    BEAR_OPENING,
    BULL_OPENING,
    MINE,
    POOL,
    REVIEW,
    Estimate,
    Forecast,
    Probability,
)

_Statement = DuelVerdict | DuelReview | Turn | Estimate
_AUTHORS = dict.fromkeys((*JUDGE_ROLES, REVIEW), JUDGE) | {BULL_OPENING: BULL, BEAR_OPENING: BEAR}
_KINDS = {DuelVerdict: "verdict", DuelReview: "review", Turn: "opening", Estimate: "estimate"}
_ROUNDING = 2e-5
"""Sharing out millionths can give one outcome a millionth from each of the others."""
_NOT_SIGNED = "Its figures are not those that the judge and debaters signed."


def require_authentic(forecast: Forecast, unseal: Callable[[bytes], tuple[str, Message]]) -> bool:
    """Raise unless each probability was signed by its author, for this forecast.

    Return whether the final one's signature covers the question too, as older ones do not.
    """
    if forecast.final in (MINE, BULL_OPENING, BEAR_OPENING):
        raise MeshError(f"It credits its forecaster with the probability named {forecast.final}.")
    if (forecast.final == OUTSIDE) != (forecast.forecaster.depth == OUTSIDE):
        raise MeshError("It mixes up an outside forecaster with one of the mesh's own.")
    covers_question = True
    for probability in forecast.probabilities:
        is_final = probability.name == forecast.final
        if probability.signed is None:
            if probability.name != MINE:
                raise MeshError(_NOT_SIGNED)
            continue
        author, message = unseal(probability.signed)
        if not isinstance(message, _Statement):
            raise MeshError(_NOT_SIGNED)
        if differs := _other_subject(forecast, message, is_final):
            what = _KINDS[type(message)]
            raise MeshError(f"The {author} signed its {what} for a different {differs}.")
        is_its_own = _AUTHORS.get(probability.name, author) == author
        if not (is_its_own and _states(message, probability, forecast)):
            raise MeshError(_NOT_SIGNED)
        covers_question &= not is_final or message.asked is not None
    if not _is_pooled_fairly(forecast):
        raise MeshError("Its pool does not follow from its judges' probabilities.")
    return covers_question


def _is_pooled_fairly(forecast: Forecast) -> bool:
    """Return whether the pool follows from the judges' probabilities."""
    stated = {each.name: each.chances for each in forecast.probabilities}
    if (claimed := stated.get(POOL)) is None:
        return True
    judged = [stated.get(seat, {}) for seat in JUDGE_ROLES]
    if any(each.keys() != claimed.keys() for each in judged):
        return False
    return any(
        all(math.isclose(claimed[name], found[name], abs_tol=_ROUNDING) for name in claimed)
        for found in possible_pools(judged)
    )


def _other_subject(forecast: Forecast, message: _Statement, is_final: bool) -> str | None:
    asked, is_rejudging = message.asked, forecast.mode == "rejudge"
    is_backtest = message.market_id.startswith("backtest:")
    outcomes = [each.name for each in forecast.outcomes]
    # A pool names no model, so its judges must.
    is_its_word = is_final or isinstance(message, DuelVerdict)
    matches = {
        "market": message.market_id == forecast.market_id,
        # A re-judging that does not say what was asked is dated by its entry, a moment later.
        "time": not is_final
        or message.produced_at == forecast.made_at
        or (is_rejudging and not asked),
        "kind of duel": (is_rejudging or is_backtest == (forecast.mode == "backtest"))
        and (not asked or asked.is_rejudging == is_rejudging),
        "question": not asked or asked.question == forecast.question,
        "outcome": not asked
        or (asked.outcome in (None, *outcomes) and {*outcomes} <= {*asked.outcomes}),
        "forecaster": not is_its_word or message.model in (None, *forecast.forecaster.models),
    }
    return next((part for part, is_same in matches.items() if not is_same), None)


def _states(message: _Statement, probability: Probability, forecast: Forecast) -> bool:
    if isinstance(message, Estimate | DuelReview):
        chances = message.chances
    else:
        outcome = (message.asked and message.asked.outcome) or forecast.outcomes[0].name
        chances = (
            message.ruling.chances(outcome)
            if isinstance(message, DuelVerdict)
            else {outcome: message.argument.probability}
        )
    names_prompt = probability.name in (JUDGE, forecast.final) and probability.name != REVIEW
    is_prompt_same = not names_prompt or message.prompt_sha256 == forecast.prompt_sha256
    is_its_place = _place_of(message) in (None, probability.name)
    is_opening = not isinstance(message, Turn) or message.round < 2
    is_same = message.duel_id == forecast.id and chances == probability.chances
    return is_same and is_prompt_same and is_opening and is_its_place


def _place_of(message: _Statement) -> str | None:
    """Return the name that a statement must be recorded under, if it has one.

    Otherwise a review, which saw the price, could be scored as a blind verdict.
    """
    if isinstance(message, DuelVerdict):
        return JUDGE_ROLES[message.seat - 1]
    return REVIEW if isinstance(message, DuelReview) else None
