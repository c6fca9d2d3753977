"""What every part of the planner works with."""

from dataclasses import dataclass

from agents.planner.search.workers import WorkerPool
from mesh.errors import MeshError
from shared.collider.chain import Chain
from shared.collider.connection import Connection
from shared.collider.play_mode import PlayMode
from shared.collider.settings import PlannerSettings, in_force, read_settings
from shared.config.settings import Settings
from shared.store import collider_throws, planner_state
from shared.store.collider_throws import SessionTotals
from shared.store.database import Database
from shared.store.planner_state import PlannerState


@dataclass(frozen=True)
class PlannerContext:
    mode: PlayMode
    environment: Settings
    database: Database
    chain: Chain
    connection: Connection
    pool: WorkerPool

    @property
    def drops_unstaked(self) -> bool:
        """Whether an outside chain's plans, and its games that were only looked at, go when old.

        In the arena they go with the rest of practice.
        """
        return self.mode.rpc is not None and not self.environment.collider_keep_practice

    def stored_settings(self) -> PlannerSettings:
        """Read the settings file.

        It is read afresh each time, since the operator may edit the file at any moment.
        """
        if not self.mode.settings_file.exists():
            raise MeshError(f"{self.mode.settings_file} has gone, and the limits with it.")
        return read_settings(self.mode.settings_file)

    def settings(self) -> PlannerSettings:
        return in_force(self.stored_settings(), self.environment)

    async def standing(self) -> tuple[PlannerState, SessionTotals]:
        async with self.database.reading() as tx:
            state = await planner_state.get(tx, self.mode.chain)
            return state, await collider_throws.session_totals(
                tx, self.mode.chain, state.control.session_id
            )

    async def report(self, **changes: object) -> None:
        async with self.database.writing() as tx:
            stored = (await planner_state.get(tx, self.mode.chain)).sighting
            changed = stored.model_copy(update=changes)
            if changed != stored:
                await planner_state.save(tx, self.mode.chain, sighting=changed)
