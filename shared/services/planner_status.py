"""The planner as an operator sees it, read from the store and the settings file."""

from typing import Literal, Self

from mesh.errors import MeshError
from shared.collider.camel_models import Camel
from shared.collider.control import Control, PlannerReport
from shared.collider.doctrine import PACKS, Profile
from shared.collider.eligibility import label
from shared.collider.overlays import CandidateSet, Overlay
from shared.collider.performance import HonestPerformance
from shared.collider.play_mode import PRACTICE, settings_path_in_use
from shared.collider.settings import Onboarding, PlannerSettings, read_settings
from shared.collider.units import from_e8
from shared.config.home import Home
from shared.config.settings import Settings
from shared.money import Amount
from shared.names import PLANNER
from shared.store import collider_scores, collider_throws, planner_state
from shared.store.database import Database


class Session(Camel):
    throws: int
    games_settled: int
    realised_usd: Amount
    open_throws: int
    open_usd: Amount

    @classmethod
    def of(cls, totals: collider_throws.SessionTotals) -> Self:
        return cls(
            throws=totals.throws,
            games_settled=totals.games_settled,
            realised_usd=from_e8(totals.realised_e8),
            open_throws=len(totals.open),
            open_usd=from_e8(totals.open_e8),
        )


class StarterStyle(Camel):
    prompt_label: str
    doctrine_pack: str
    doctrine_label: str
    summary: str


class LearningFrom(Camel):
    tracked_addresses: list[str]
    enabled: bool
    learn_own_manual_throws: bool
    max_seeds_per_cycle: int


class Welcome(Onboarding):
    """How the first start went, and what to offer a newcomer."""

    user: str | None
    asset: str
    amount: str
    startup_mode: str = "zero_flag_beta"
    token_state: Literal["pending", "requested", "failed"] = "pending"
    start_command: str = "mesh start"
    starter_question: str = "Which style: baseline, careful, stubborn, exploratory or hybrid?"
    starter_styles: list[StarterStyle]
    welcome_pending: bool
    human_learning: LearningFrom


class PlannerStatus(PlannerReport):
    chain: str
    practice: bool
    running: bool
    control: Control
    session: Session
    eligibility_code: str
    overlay: Overlay | None
    manager_candidate_set: CandidateSet | None
    honest_performance: HonestPerformance
    profile: Profile | None
    onboarding: Welcome | None
    """These two are None while the settings file cannot be read."""


async def planner_status(
    database: Database, home: Home, environment: Settings
) -> PlannerStatus | None:
    async with database.reading() as tx:
        state = await planner_state.latest(tx)
        if state is None:
            return None
        totals = await collider_throws.session_totals(tx, state.chain, state.control.session_id)
        performance = await collider_scores.performance(tx, state.chain, state.control)
    report, settings = state.sighting, None
    try:
        settings = read_settings(settings_path_in_use(home, environment))
    except MeshError as error:
        report.problem = str(error)
    return PlannerStatus(
        **dict(report),
        chain=state.chain,
        practice=state.chain == PRACTICE,
        running=home.runtime.is_running(PLANNER),
        control=state.control,
        session=Session.of(totals),
        eligibility_code=label(report.latest_eligibility),
        overlay=state.overlay,
        manager_candidate_set=state.candidate_set,
        honest_performance=performance,
        profile=settings.profile if settings else None,
        onboarding=onboarding_of(settings, report) if settings else None,
    )


def onboarding_of(settings: PlannerSettings, report: PlannerReport) -> Welcome:
    stored, learning = settings.onboarding, dict(settings.human_learning)
    welcome = Welcome(
        **dict(stored),
        user=report.user or settings.user,
        asset=settings.asset,
        amount=str(settings.amount),
        starter_styles=[
            StarterStyle(
                prompt_label=pack.style,
                doctrine_pack=id,
                doctrine_label=pack.label,
                summary=pack.summary,
            )
            for id, pack in PACKS.items()
        ],
        welcome_pending=stored.welcome_dismissed_at is None,
        human_learning=LearningFrom(tracked_addresses=learning.pop("addresses"), **learning),
    )
    if stored.requested_test_tokens_at:
        welcome.token_state = "requested"
    elif stored.request_test_tokens_failed_at:
        welcome.token_state = "failed"
    return welcome
