"""A duel as every front end shows it."""

from pydantic import BaseModel

from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import Moment
from shared.config.settings import DuelDepth
from shared.duel.advice import VerdictAnswer
from shared.duel.assessment import Assessment
from shared.duel.deliberation import Deliberation
from shared.duel.lineup import BASELINE_LINEUP, Lineup
from shared.duel.terms import Framing
from shared.llm.providers import BASELINE_LABEL, HOW_TO_CONNECT
from shared.markets.market import Market
from shared.markets.other_prices import OtherPrice
from shared.markets.positions import side_name
from shared.money import Amount
from shared.services.duels.changes import SinceLastDuel, since
from shared.services.duels.plan import Plan, StepReport
from shared.services.duels.questions import AnsweredQuestion, answered
from shared.services.duels.result import MarketResult, result_of
from shared.services.duels.verdict_brief import VerdictBrief
from shared.services.holdings.earlier_bets import EarlierBet, earlier_bets
from shared.services.holdings.report import HoldingLine, held_in
from shared.specialists.evidence import Evidence
from shared.specialists.findings import Claim
from shared.specialists.notes import NoteRecord
from shared.store import duels, model_calls, notes, paper_bets, record
from shared.store.database import Database

UNKNOWN_DUEL = "unknown_duel"


class DuelReport(BaseModel):
    duel_id: str
    status: duels.Status
    advice: VerdictAnswer | None = None
    """The answer, which is what to read first. Null until there is a verdict."""
    brief: VerdictBrief | None = None
    """What to read next: what decides the market, the facts, and what to watch for."""
    error: str | None
    failure_code: str | None
    """Why it failed or was cancelled, for programs. `error` says it to people."""
    waiting: str | None
    market_id: str
    market: Market
    framing: Framing
    """Once a whole event has its verdict, the bull's outcome is the one that the advice is on."""
    models: Lineup
    depth: DuelDepth
    baseline: bool
    notice: str | None
    prompt_hashes: dict[str, str]
    steps: list[StepReport]
    no_research: str | None = None
    """Says that it went without the research of its depth, and why. It then makes no bet."""
    planned_turns: int
    turns: list[duels.TurnRecord]
    notes: list[NoteRecord]
    evidence: list[Evidence]
    missing: list[str] = []
    """The notes that were skipped and the searches that gave nothing, by cause."""
    claims: list[Claim]
    deliberation: Deliberation
    no_review_reason: str | None
    since_last_duel: SinceLastDuel | None
    verdict: duels.VerdictRecord | None
    assessment: Assessment | None
    result: MarketResult | None = None
    """Null until the market has ended."""
    market_price: Amount | None
    """Of the bull's outcome, at the verdict."""
    fair_probability: Amount | None
    stake_usd: Amount | None
    cost_usd: Amount | None
    """None if any of the models used has no known price."""
    spend: model_calls.Spend
    mine: float | None
    recorded: bool
    bet: paper_bets.Bet | None
    other_prices: list[OtherPrice] = []
    """Other venues' costs, at the verdict, of the side that the answer is about."""
    earlier_bets: list[EarlierBet] = []
    """The paper bets on this market that it found in the books."""
    holdings: list[HoldingLine] = []
    """What the trader holds in this market now, with this duel's advice on it."""
    questions: list[AnsweredQuestion] = []
    """What has been asked about it since, oldest first."""
    started_at: Moment
    ended_at: Moment | None


async def report_on(database: Database, duel_id: str) -> DuelReport:
    async with database.reading() as tx:
        duel = await duels.get(tx, duel_id)
        if duel is None:
            raise MeshError(f"There is no duel {one_line(duel_id, 64)}.", UNKNOWN_DUEL)
        turns = await duels.turns_of(tx, duel_id)
        verdict, assessment = await duels.verdict_of(tx, duel_id)
        prompt_hashes = await duels.prompt_hashes(tx, duel_id)
        spend = await model_calls.spent_by_duel(tx, duel_id)
        noted = await notes.of(tx, duel)
        bet = await paper_bets.bet_of(tx, duel_id)
        earlier = await earlier_bets(tx, duel, assessment) if assessment else []
        held = await held_in(tx, duel, assessment) if assessment else []
        resolution = await record.latest_resolution(tx, duel.market_id)
        questions = await answered(tx, duel_id, noted.evidence) if assessment else []
        changes = None
        if assessment and duel.previous_id:
            changes = await since(tx, duel.previous_id, assessment, noted.evidence)
    plan = Plan.of(duel, turns, noted.records)
    baseline = duel.models == BASELINE_LINEUP
    framing = duel.framing
    if assessment:
        framing = framing.about(assessment.yes.outcome, duel.market)
    answer = assessment and VerdictAnswer.of(assessment)
    return DuelReport(
        duel_id=duel.duel_id,
        status=duel.status,
        error=duel.error,
        failure_code=duel.failure_code,
        waiting=duel.waiting,
        market_id=duel.market_id,
        market=duel.market,
        framing=framing,
        models=duel.models,
        depth=duel.depth,
        baseline=baseline,
        notice=f"This is the {BASELINE_LABEL}. {HOW_TO_CONNECT}" if baseline else None,
        prompt_hashes=prompt_hashes,
        steps=plan.report(),
        no_research=duel.warning,
        planned_turns=duel.turns,
        turns=turns,
        notes=list(noted.records),
        evidence=noted.evidence,
        missing=noted.missing,
        claims=noted.claims,
        deliberation=duel.deliberation,
        no_review_reason=_why_no_review(duel, plan, assessment),
        since_last_duel=changes,
        verdict=verdict,
        assessment=assessment,
        advice=answer,
        brief=answer
        and VerdictBrief.of(answer, duel.deliberation, noted, duel.market, framing, duel.as_of),
        result=result_of(resolution, framing.bull_outcome, assessment),
        market_price=assessment.yes.price if assessment else None,
        fair_probability=assessment.yes.fair_probability if assessment else None,
        stake_usd=assessment.stake_usd if assessment else None,
        cost_usd=spend.cost_usd,
        spend=spend,
        mine=duel.mine,
        recorded=duel.is_recorded,
        bet=bet,
        other_prices=_other_prices(duel, assessment) if assessment else [],
        earlier_bets=earlier,
        holdings=held,
        questions=questions,
        started_at=duel.started_at,
        ended_at=duel.ended_at,
    )


def _other_prices(duel: duels.Duel, assessment: Assessment) -> list[OtherPrice]:
    name = VerdictAnswer.of(assessment).side.outcome
    if not duel.market.named(name):
        name = side_name(assessment.yes.outcome, backs=False)
    return [each for each in duel.deliberation.other_prices if each.side == name]


def _why_no_review(duel: duels.Duel, plan: Plan, assessment: Assessment | None) -> str | None:
    if assessment is None or duel.deliberation.shown:
        return None
    if duel.models == BASELINE_LINEUP:
        return "there is no model"
    if not plan.has_review:
        return "only a standard or a deep duel has one"
    if assessment.yes.price is None:
        return "there is no price to compare with"
    # Only in a duel stored by an earlier release.
    return "the verdict was close to the price"


async def find_duel(database: Database, typed_id: str) -> DuelReport:
    return await report_on(database, await complete_id(database, typed_id))


async def newest_duels(database: Database, most: int) -> list[DuelReport]:
    async with database.reading() as tx:
        ids = await duels.newest_ids(tx, most)
    return [await report_on(database, duel_id) for duel_id in ids]


async def complete_id(database: Database, typed: str) -> str:
    """Return the full id of the one duel whose id starts with `typed`."""
    typed = one_line(typed, 100)
    async with database.reading() as tx:
        if await duels.get(tx, typed):
            return typed
        matches = await duels.newest_ids(tx, 2, starting_with=typed)
    if len(matches) != 1 or not typed:
        problem = "More than one duel has an id that starts with" if matches else "There is no duel"
        raise MeshError(f'{problem} "{typed}".', UNKNOWN_DUEL, hint="See `mesh duels list`.")
    return matches[0]
