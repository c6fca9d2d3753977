"""The one state that the monitor, the co-manager and an outside manager all read."""

import json
from typing import Any

from mesh.errors import MeshError
from shared.collider.audit import Audit, audit
from shared.collider.control import Control, Holding, PlannerReport
from shared.collider.doctrine import Profile
from shared.collider.eligibility import Eligibility, label
from shared.collider.play_mode import PRACTICE, settings_path
from shared.collider.schema import Camel
from shared.collider.settings import PlannerSettings, in_force, read_settings, shown
from shared.collider.steering import CandidateSet, Overlay
from shared.config.home import Home
from shared.config.settings import Settings
from shared.manager.conversation import Conversation
from shared.manager.levers import Levers
from shared.names import COMANAGER, PLANNER
from shared.services.planner_status import Session, onboarding_of
from shared.store import collider_scores, manager, planner_state, stakes
from shared.store.database import Database, Transaction
from shared.store.planner_state import PlannerState

Json = dict[str, Any]
_SUMMARY = (
    *("ts", "sessionId", "decisionId", "gameId", "botUser"),
    *("honestScore", "predictionCommit", "predictionReveal"),
)


class PlannerView(Camel):
    running: bool
    chain: str | None
    practice: bool | None
    """These two are None until the planner has run in this home."""
    seat: str
    problem: str | None
    session: Session | None
    balances: list[Holding]


class ManagerState(Camel):
    planner: PlannerView
    settings: Json | None
    runtime: Json | None
    onboarding: Json | None
    profile: Profile | None
    audit: Audit | None
    """These five are None while the settings file cannot be read."""
    control: Control | None
    overlay: Overlay | None
    manager_candidate_set: CandidateSet | None
    latest_eligibility: Eligibility | None
    eligibility_code: str
    latest_candidates: Json | None
    honest_performance: Json | None
    llm_manager: Conversation


class View:
    def __init__(self, database: Database, home: Home, environment: Settings) -> None:
        self._database = database
        self._runtime = home.runtime
        self._environment = environment
        self.settings_file = settings_path(home, environment)
        self._scored: tuple[object, Json] = (None, {})

    def settings(self) -> tuple[PlannerSettings, PlannerSettings]:
        """As stored, and as in force."""
        stored = read_settings(self.settings_file)
        return stored, in_force(stored, self._environment)

    async def planner(self) -> PlannerState | None:
        async with self._database.reading() as tx:
            return await planner_state.latest(tx)

    async def levers(self) -> Levers:
        state = await self.planner()
        if state is None:
            raise MeshError("The planner has not run in this home.")
        return state.levers(read_settings(self.settings_file))

    async def conversation(self) -> Conversation:
        async with self._database.reading() as tx:
            return await manager.conversation(tx, running=self._runtime.is_running(COMANAGER))

    async def state(self) -> ManagerState:
        session = honest = stored = runtime = None
        async with self._database.reading() as tx:
            if state := await planner_state.latest(tx):
                position = await stakes.position(tx, state.chain, state.control.session_id)
                session, scores = Session.of(position), await self._scores(tx, state)
                honest = {k: scores[k] for k in ("counts", "baseline", "latest", "latestScored")}
        seen = state.sighting if state else PlannerReport()
        try:
            stored, runtime = self.settings()
        except MeshError as error:
            seen.problem = str(error)
        return ManagerState(
            planner=PlannerView(
                running=self._runtime.is_running(PLANNER),
                chain=state and state.chain,
                practice=state and state.chain == PRACTICE,
                seat=seen.seat,
                problem=seen.problem,
                session=session,
                balances=seen.balances,
            ),
            settings=stored and shown(stored),
            runtime=runtime and shown(runtime),
            onboarding=runtime and onboarding_of(runtime),
            profile=runtime and runtime.profile,
            audit=runtime and audit(shown(runtime)),
            control=state and state.control,
            overlay=state and state.overlay,
            manager_candidate_set=state and state.candidate_set,
            latest_eligibility=seen.latest_eligibility,
            eligibility_code=label(seen.latest_eligibility),
            latest_candidates=seen.latest_candidates,
            honest_performance=honest,
            llm_manager=await self.conversation(),
        )

    async def honest_score(self, most: int, offset: int, *, with_artifacts: bool) -> Json:
        async with self._database.reading() as tx:
            state = await planner_state.latest(tx)
            scores = await self._scores(tx, state)
        recent = await self.reveals(most, offset, with_artifacts=with_artifacts)
        return scores | {"profile": self.settings()[1].profile, "recent": recent["rows"]}

    async def reveals(
        self,
        most: int,
        offset: int,
        *,
        with_artifacts: bool,
        game_id: str | None = None,
        decision_id: str | None = None,
    ) -> Json:
        async with self._database.reading() as tx:
            state = await planner_state.latest(tx)
            chain = state.chain if state else ""
            rows = await stakes.newest_results(tx, chain, most, offset, game_id, decision_id)
            for row in rows if with_artifacts else ():
                for name in ("commit", "reveal"):
                    cid = row[f"prediction{name.title()}"]["cid"]
                    row[f"{name}Payload"] = json.loads(await collider_scores.artifact(tx, cid))
            count = await stakes.count_results(tx, chain, game_id, decision_id)
        return {"count": count, "returned": len(rows), "rows": rows}

    async def _scores(self, tx: Transaction, state: PlannerState | None) -> Json:
        """Summed again only when a throw has settled, or the window has moved."""
        chain, control = (state.chain, state.control) if state else ("", Control())
        window = (control.window, control.exclusive, control.baseline_after_seq)
        key = (chain, window, await stakes.count_results(tx, chain))
        if key != self._scored[0]:
            newest = {
                "latest": next(iter(await stakes.newest_results(tx, chain, 1)), None),
                "latestScored": await collider_scores.newest_scored(tx, chain),
            }
            summaries = {
                name: row and {k: row[k] for k in _SUMMARY} for name, row in newest.items()
            }
            self._scored = key, await collider_scores.performance(tx, chain, control) | summaries
        return self._scored[1]
