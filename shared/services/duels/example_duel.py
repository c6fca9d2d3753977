"""The example duel that the monitor shows before any real one has been run."""

import re
import tomllib
from datetime import datetime, timedelta
from decimal import Decimal
from importlib.resources import files
from typing import Any

from shared.clock import now, stamp
from shared.config.settings import Settings
from shared.duel.advice import VerdictAnswer
from shared.duel.assessment import Margins, assess, bar_of
from shared.duel.deliberation import Deliberation, JudgeOpinion, MarketView, Review
from shared.duel.depths import Conditions
from shared.duel.lineup import Lineup
from shared.duel.model_answers import Argument, Ruling
from shared.duel.terms import Choice, frame, is_final, role_of
from shared.markets.market import Market
from shared.scoring.trust import Trust
from shared.services.duels.plan import Plan
from shared.services.duels.report import DuelReport
from shared.services.duels.verdict_brief import VerdictBrief
from shared.specialists.notes import NoteRecord, Notes
from shared.store.duels import TurnRecord, VerdictRecord
from shared.store.model_calls import NOTHING_SPENT

HOW_IT_WAS_MADE = (
    "An illustration, not the output of a run: a language model wrote the market, the evidence "
    "and the debate. Only the answer is worked out, as in a real duel."
)
_AUTHOR = "bundled text"


def _dated_from(today: datetime) -> dict[str, Any]:
    """Read the example, with each of its dates counted from today."""

    def write(mark: re.Match[str]) -> str:
        day = today + timedelta(days=int(mark[2]))
        return f"{day:%Y-%m-%d}" if mark[1] == "date" else f"{day.day} {day:%B}"

    text = files(__package__).joinpath("example_duel.toml").read_text("utf-8")
    return tomllib.loads(re.sub(r"<(date|day)([+-]\d+)>", write, text))


def example_report(settings: Settings) -> DuelReport:
    at = now()
    written = _dated_from(at)
    ruling = Ruling(**written["ruling"])
    market = Market(**written["market"], fetched_at=at)
    framing, count = frame(market, Choice()), len(written["turns"])
    margins = Margins.of(settings, settings.mesh_bankroll_usd)
    reached = Deliberation().with_opinion(JudgeOpinion.of(ruling, framing, 1, _AUTHOR), 1, framing)
    history = [(at - timedelta(p["days_ago"]), Decimal(p["price"])) for p in written["history"]]
    reached.shown = MarketView.of(market, framing, {framing.bull_outcome: history})
    reached.review = Review(model=_AUTHOR, **written["review"])
    ruling, trust = reached.ruling(framing), Trust(bar=bar_of(settings))
    advice = assess(ruling, framing, market, margins, trust, doubt=reached.doubt)
    records = [
        NoteRecord(**note, status="done", timeout_s=0, sees_prices=note["specialist"] == "quant")
        for note in written["notes"]
    ]
    notes = Notes(records, None)
    about = {"duel_id": "example", "market_id": market.ref, "produced_at": stamp(at)}
    turns = [
        TurnRecord.model_validate(
            about
            | Argument(**turn).model_dump()
            | {"round": round, "role": role_of(round), "is_final": is_final(round, count)}
            | {"champion_outcome_idx": 0, "bull_outcome": None, "bear_outcome": None}
        )
        for round, turn in enumerate(written["turns"])
    ]
    advised = advice.model_dump(include={"suggested_lean", "recommended_position"})
    lineup, conditions = Lineup(bull=_AUTHOR, bear=_AUTHOR, judge=_AUTHOR), Conditions()
    plan = Plan("standard", lineup, count, conditions, records, turns, reached, is_done=True)
    answer = VerdictAnswer.of(advice)
    return DuelReport(
        duel_id="example",
        status="done",
        error=None,
        failure_code=None,
        waiting=None,
        market_id=market.ref,
        market=market,
        framing=framing,
        models=lineup,
        depth="standard",
        baseline=False,
        notice=HOW_IT_WAS_MADE,
        prompt_hashes={},
        steps=plan.report(),
        planned_turns=count,
        turns=turns,
        notes=records,
        evidence=notes.evidence,
        claims=notes.claims,
        deliberation=reached,
        no_review_reason=None,
        since_last_duel=None,
        verdict=VerdictRecord.model_validate(about | ruling.model_dump() | advised),
        assessment=advice,
        advice=answer,
        brief=VerdictBrief.of(answer, reached, notes, market, framing, at),
        market_price=advice.yes.price,
        fair_probability=advice.yes.fair_probability,
        stake_usd=advice.stake_usd,
        cost_usd=Decimal(0),
        spend=NOTHING_SPENT,
        mine=None,
        recorded=False,
        bet=None,
        started_at=at,
        ended_at=at,
    )
