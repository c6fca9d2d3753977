"""The planner as an operator sees it, read from the store and the settings file."""

from typing import Any, Self

from mesh.errors import MeshError
from shared.collider.control import Control, PlannerReport
from shared.collider.doctrine import PACKS, Profile
from shared.collider.eligibility import label
from shared.collider.play_mode import PRACTICE, settings_path
from shared.collider.schema import Camel
from shared.collider.settings import PlannerSettings, read_settings
from shared.collider.steering import CandidateSet, Overlay
from shared.collider.units import from_e8
from shared.config.home import Home
from shared.config.settings import Settings
from shared.money import Amount
from shared.names import PLANNER
from shared.store import collider_scores, planner_state, stakes
from shared.store.database import Database


class Session(Camel):
    throws: int
    games_settled: int
    realised_usd: Amount
    open_throws: int
    open_usd: Amount

    @classmethod
    def of(cls, position: stakes.SessionTotals) -> Self:
        return cls(
            throws=position.throws,
            games_settled=position.games_settled,
            realised_usd=from_e8(position.realised_e8),
            open_throws=len(position.open),
            open_usd=from_e8(position.open_e8),
        )


class PlannerStatus(PlannerReport):
    chain: str
    practice: bool
    running: bool
    control: Control
    session: Session
    eligibility_code: str
    overlay: Overlay | None
    manager_candidate_set: CandidateSet | None
    honest_performance: dict[str, Any]
    profile: Profile | None
    onboarding: dict[str, Any] | None
    """These two are None while the settings file cannot be read."""


async def planner_status(
    database: Database, home: Home, environment: Settings
) -> PlannerStatus | None:
    async with database.reading() as tx:
        state = await planner_state.latest(tx)
        if state is None:
            return None
        position = await stakes.position(tx, state.chain, state.control.session_id)
        performance = await collider_scores.performance(tx, state.chain, state.control)
    sighting, settings = state.sighting, None
    try:
        settings = read_settings(settings_path(home, environment))
    except MeshError as error:
        sighting.problem = str(error)
    return PlannerStatus(
        **dict(sighting),
        chain=state.chain,
        practice=state.chain == PRACTICE,
        running=home.runtime.is_running(PLANNER),
        control=state.control,
        session=Session.of(position),
        eligibility_code=label(sighting.latest_eligibility),
        overlay=state.overlay,
        manager_candidate_set=state.candidate_set,
        honest_performance=performance,
        profile=settings.profile if settings else None,
        onboarding=onboarding_of(settings) if settings else None,
    )


def onboarding_of(settings: PlannerSettings) -> dict[str, Any]:
    stored, learning = settings.onboarding, settings.human_learning.as_json()
    token_state = "failed" if stored.request_test_tokens_failed_at else "pending"
    styles = [
        {
            "promptLabel": pack.style,
            "doctrinePack": id,
            "doctrineLabel": pack.label,
            "summary": pack.summary,
        }
        for id, pack in PACKS.items()
    ]
    return {
        **stored.as_json(),
        **settings.model_dump(mode="json", include={"user", "asset", "amount"}),
        "startupMode": "zero_flag_beta",
        "tokenState": "requested" if stored.requested_test_tokens_at else token_state,
        "startCommand": "mesh start",
        "starterQuestion": "Which style: baseline, careful, stubborn, exploratory or hybrid?",
        "starterStyles": styles,
        "welcomePending": stored.welcome_dismissed_at is None,
        "humanLearning": {"trackedAddresses": learning.pop("addresses"), **learning},
    }
