"""The one state that the monitor, the co-manager and an outside manager all read."""

from datetime import datetime, timedelta

from mesh.errors import MeshError
from shared.clock import Moment, now
from shared.collider.audit import Audit, audit
from shared.collider.camel_models import Camel
from shared.collider.control import Control, Holding, PlannerReport
from shared.collider.doctrine import Profile
from shared.collider.eligibility import Eligibility, label
from shared.collider.overlays import CandidateSet, Overlay
from shared.collider.performance import HonestPerformance, ScoreBaseline, ScoreCounts
from shared.collider.play_mode import PRACTICE, settings_path_in_use
from shared.collider.result_entry import ResultEntry, ScoredThrow
from shared.collider.search_results import LatestSearch
from shared.collider.settings import PlannerSettings, in_force, read_settings, shown
from shared.config.home import Home
from shared.config.settings import Settings
from shared.manager.conversation import Conversation
from shared.manager.planner_config import PlannerConfig
from shared.names import COMANAGER, PLANNER
from shared.services import collider_history
from shared.services.planner_status import Session, Welcome, onboarding_of
from shared.store import collider_scores, collider_throws, manager, planner_state
from shared.store.database import Database, Transaction
from shared.store.planner_state import PlannerState


class PlannerView(Camel):
    running: bool
    chain: str | None
    practice: bool | None
    """These two are None until the planner has run in this home."""
    seat: str
    is_staking: bool
    """False only once the planner has said that it merely plans."""
    is_test_money: bool
    problem: str | None
    session: Session | None
    balances: list[Holding]
    hole_names: dict[int, str]
    rest_ends_at: Moment | None
    """When the rest between throws ends, if it has not ended."""


class _NewestScores(Camel):
    latest: ScoredThrow | None
    latest_scored: ScoredThrow | None


class ScoreSummary(_NewestScores):
    counts: ScoreCounts
    baseline: ScoreBaseline


class _Scores(HonestPerformance, _NewestScores):
    pass


class HonestScore(_Scores):
    profile: Profile
    recent: list[ResultEntry]


class ShownSettings(Camel):
    """The settings as stored, and as in force under any flags, less any token in `rpc`."""

    settings: PlannerSettings
    runtime: PlannerSettings


class SettingsAudit(Camel):
    settings: PlannerSettings
    audit: Audit


class ManagerState(Camel):
    planner: PlannerView
    settings: PlannerSettings | None
    runtime: PlannerSettings | None
    onboarding: Welcome | None
    profile: Profile | None
    audit: Audit | None
    """These five are None while the settings file cannot be read."""
    control: Control | None
    overlay: Overlay | None
    manager_candidate_set: CandidateSet | None
    latest_eligibility: Eligibility | None
    eligibility_code: str
    latest_candidates: LatestSearch | None
    honest_performance: ScoreSummary | None
    llm_manager: Conversation


def _rest_end(last_throw_at: datetime, settings: PlannerSettings) -> datetime | None:
    end = last_throw_at + timedelta(milliseconds=settings.min_millis_between_live_throws or 0)
    return end if last_throw_at <= now() < end else None


class View:
    def __init__(self, database: Database, home: Home, environment: Settings) -> None:
        self._database = database
        self._runtime = home.runtime
        self._environment = environment
        self.settings_file = settings_path_in_use(home, environment)

    def settings(self) -> ShownSettings:
        stored = read_settings(self.settings_file)
        settings, runtime = (
            each.model_copy(update={"rpc": shown(each)["rpc"]})
            for each in (stored, in_force(stored, self._environment))
        )
        return ShownSettings(settings=settings, runtime=runtime)

    def settings_audit(self) -> SettingsAudit:
        runtime = self.settings().runtime
        return SettingsAudit(settings=runtime, audit=audit(runtime.as_json()))

    async def planner(self) -> PlannerState | None:
        async with self._database.reading() as tx:
            return await planner_state.latest(tx)

    async def planner_config(self) -> PlannerConfig:
        state = await self.planner()
        if state is None:
            raise MeshError("The planner has not run in this home.")
        return state.planner_config(read_settings(self.settings_file))

    async def conversation(self) -> Conversation:
        async with self._database.reading() as tx:
            return await manager.conversation(tx, running=self._runtime.is_running(COMANAGER))

    async def state(self) -> ManagerState:
        session = last_throw_at = honest = stored = runtime = None
        async with self._database.reading() as tx:
            if state := await planner_state.latest(tx):
                totals = await collider_throws.session_totals(
                    tx, state.chain, state.control.session_id
                )
                session, scores = Session.of(totals), await self._scores(tx, state)
                last_throw_at = totals.last_throw_at
                honest = ScoreSummary(**{k: getattr(scores, k) for k in ScoreSummary.model_fields})
        seen = state.sighting if state else PlannerReport()
        try:
            both = self.settings()
            stored, runtime = both.settings, both.runtime
        except MeshError as error:
            seen.problem = str(error)
        return ManagerState(
            planner=PlannerView(
                running=self._runtime.is_running(PLANNER),
                chain=state and state.chain,
                practice=state and state.chain == PRACTICE,
                seat=seen.seat,
                is_staking=seen.is_staking,
                is_test_money=seen.has_test_tokens or bool(state and state.chain == PRACTICE),
                problem=seen.problem,
                session=session,
                balances=seen.balances,
                hole_names=seen.hole_names,
                rest_ends_at=runtime and last_throw_at and _rest_end(last_throw_at, runtime),
            ),
            settings=stored,
            runtime=runtime,
            onboarding=runtime and onboarding_of(runtime, seen),
            profile=runtime and runtime.profile,
            audit=runtime and audit(runtime.as_json()),
            control=state and state.control,
            overlay=state and state.overlay,
            manager_candidate_set=state and state.candidate_set,
            latest_eligibility=seen.latest_eligibility,
            eligibility_code=label(seen.latest_eligibility),
            latest_candidates=seen.latest_candidates,
            honest_performance=honest,
            llm_manager=await self.conversation(),
        )

    async def honest_score(self, most: int, offset: int, *, with_artifacts: bool) -> HonestScore:
        async with self._database.reading() as tx:
            scores = await self._scores(tx, await planner_state.latest(tx))
            recent = await collider_history.reveals(tx, most, offset, with_artifacts=with_artifacts)
        profile = self.settings().runtime.profile
        return HonestScore(**dict(scores), profile=profile, recent=recent.rows)

    async def _scores(self, tx: Transaction, state: PlannerState | None) -> _Scores:
        chain, control = (state.chain, state.control) if state else ("", Control())

        async def with_the_newest() -> _Scores:
            newest = (
                next(iter(await collider_throws.newest_results(tx, chain, 1)), None),
                await collider_scores.newest_scored(tx, chain),
            )
            latest, scored = (row and ScoredThrow(**row).alone() for row in newest)
            performance = await collider_scores.cached_performance(tx, chain, control)
            return _Scores(**dict(performance), latest=latest, latest_scored=scored)

        revision = await collider_scores.score_revision(tx, chain, control)
        return await tx.cached("latest scores", revision, with_the_newest)
