"""`mesh collider`: watching and steering the running planner."""

from collections.abc import Sequence
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from pydantic import BaseModel, ValidationError

from mesh import loop
from mesh.errors import MeshError, explain
from mesh.text import counted
from scripts.commands import collider_offline
from scripts.runtime.emergency_stop import stop_or_leave_order
from scripts.runtime.session import database_in_use
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, out, print_json, say
from shared.clock import now
from shared.collider.overlays import CandidateSet, Overlay
from shared.collider.units import read_id, short_user
from shared.config.home import Home
from shared.config.json_toml import read_document
from shared.names import OPERATOR
from shared.protocol.collider import ControlPlanner, SetCandidateSet, SetOverlay
from shared.services import collider_history
from shared.services.commands import Operator, join
from shared.services.planner_status import PlannerStatus, planner_status
from shared.services.steering import PlannerOrder, tell_planner
from shared.store.database import Database

app = new_app(
    help="Watch and steer the Collider planner, or run it on a file.", no_args_is_help=True
)
app.add_typer(collider_offline.app)

T = TypeVar("T", bound=BaseModel)
FileOrClear = Annotated[str, typer.Argument(metavar="FILE", help="A JSON file, or `clear`.")]
_NEVER_RUN = "The planner has not run in this home; start it with `mesh start`."


class WindowKind(StrEnum):
    CALIBRATE = "calibrate"
    FULL_CLEAN = "full-clean"
    BASELINE_RESET = "baseline-reset"
    END = "end"


class Log(StrEnum):
    RUNS = "runs"
    THROWS = "throws"
    RESULTS = "results"


@app.command(epilog="Example: mesh collider status --json")
def status(as_json: JsonOption = False, home_folder: HomeOption = None) -> None:
    """Show where the planner plays and how it stands. It says why it last threw or did not."""
    home, settings = open_home(home_folder)

    async def read() -> PlannerStatus | None:
        async with Database.open(database_in_use(home, settings)) as database:
            return await planner_status(database, home, settings)

    found = loop.run(read())
    if found is None:
        raise MeshError(_NEVER_RUN)
    if as_json:
        print_json(found.as_json())
    else:
        _print_status(found)


def _print_status(status: PlannerStatus) -> None:
    control, session = status.control, status.session
    # "Live" would read as real money.
    state = "running" if control.state == "live" else control.state
    say(f"{status.seat}; {state if status.running else 'not running'}", "bold")
    failure = status.onboarding and status.onboarding.request_test_tokens_failure
    for trouble in (status.problem, failure and f"The request for test tokens failed. {failure}"):
        if trouble:
            say(trouble, "red")
    if control.last_message:
        say(control.last_message)
    if control.state == "paused":
        say("`mesh collider resume` starts it again.", "dim")
    is_test_money = status.practice or status.has_test_tokens
    holdings = (
        f"{Decimal(each.amount).scaleb(-each.decimals):,.2f} {each.symbol}"
        for each in status.balances
        if each.amount
    )
    wallet = short_user(status.user or "")
    say(f"Tokens to stake on throws, in wallet {wallet}: {', '.join(holdings) or 'empty'}")
    say(
        f"This session{' (test money)' * is_test_money}: {counted(session.throws, 'throw')}, "
        f"{counted(session.games_settled, 'game')} settled, "
        f"{session.realised_usd:+.2f} USD realised, {session.open_usd:.2f} USD in open games"
    )
    seen = status.latest_eligibility
    why = [*seen.global_reasons, *seen.notes] if seen else []
    meaning = "found a throw" if status.eligibility_code == "READY" else "no throw"
    say(" ".join([f"Last look for a throw: {status.eligibility_code} ({meaning})", *why]))
    if status.latest_candidates:
        out.print(collider_offline.candidates_table(status.latest_candidates["candidates"]))


@app.command(epilog="Example: mesh collider log results --limit 5")
def log(
    kind: Annotated[Log, typer.Argument(help="Cycles, decisions, or settled throws.")],
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many of the newest.")] = 20,
    home_folder: HomeOption = None,
) -> None:
    """Print a log as a JSON array, oldest first."""
    path = database_in_use(*open_home(home_folder))

    async def read() -> Sequence[BaseModel]:
        async with Database.open(path) as database, database.reading() as tx:
            match kind:
                case Log.RUNS:
                    return await collider_history.runs(tx, limit, 0)
                case Log.THROWS:
                    return await collider_history.throws(tx, limit, 0, None)
                case Log.RESULTS:
                    return await collider_history.results(tx, limit, 0)

    print_json(loop.run(read()))


@app.command(epilog="Example: mesh collider pause")
def pause(home_folder: HomeOption = None) -> None:
    """Stop throwing, even after a restart. Open stakes are still settled."""
    _with_a_mesh(home_folder)
    stop_or_leave_order(
        home_folder, "planner", "", lambda home, _: _send(home, ControlPlanner(action="stop"), 30)
    )
    say("The planner is paused.")


@app.command(epilog="Example: mesh collider resume")
def resume(home_folder: HomeOption = None) -> None:
    """Play again. If it had paused itself at a limit, this begins a new session."""
    _tell(home_folder, ControlPlanner(action="start"), "The planner is playing.")


@app.command(epilog="Example: mesh collider window calibrate --throws 20")
def window(
    kind: Annotated[WindowKind, typer.Argument(help="`baseline-reset` sets a new starting score.")],
    throws: Annotated[int | None, typer.Option(min=1, max=1_000_000, help="Its length.")] = None,
    home_folder: HomeOption = None,
) -> None:
    """Start staking, and score the next run of throws by itself. `end` ends the window."""
    if kind is WindowKind.END:
        _tell(home_folder, ControlPlanner(action="end_window"), "The score counts every throw.")
        return
    order = ControlPlanner.model_validate(
        {"action": kind.replace("-", "_"), "throws_target": throws}
    )
    _tell(
        home_folder,
        order,
        "The window is open, and play starts unless a limit has paused it; see `mesh record show`.",
    )


@app.command(epilog="Example: mesh collider target clear")
def target(
    game: Annotated[str, typer.Argument(help="A game's id, or `clear`.")],
    home_folder: HomeOption = None,
) -> None:
    """Have one game tried first. That lasts until a throw is made in it, or it closes."""
    if game == "clear":
        _tell(home_folder, ControlPlanner(action="clear_target_game"), "There is no target game.")
        return
    try:
        order = ControlPlanner(action="target_game", game_id=read_id(game))
    except ValueError:
        raise MeshError("A game's id is 64 hex digits.") from None
    _tell(home_folder, order, "That game will be tried first.")


@app.command(epilog="Example: mesh collider overlay overlay.json")
def overlay(file: FileOrClear, home_folder: HomeOption = None) -> None:
    """Set the tactical overlay. It reorders the throws that are worth making."""
    given = _read(file, Overlay)
    _tell(home_folder, SetOverlay(overlay=given), _stored("overlay", given))


@app.command(epilog="Example: mesh collider candidates candidates.json")
def candidates(file: FileOrClear, home_folder: HomeOption = None) -> None:
    """Offer exact throws. They are simulated first, and ranked with the rest."""
    given = _read(file, CandidateSet)
    _tell(home_folder, SetCandidateSet(candidate_set=given), _stored("candidate set", given))


def _stored(name: str, given: Overlay | CandidateSet | None) -> str:
    if given is None:
        return f"The {name} is cleared."
    lapsed = "" if given.is_active(now()) else ", but it has expired and has no effect"
    return f"The {name} is stored{lapsed}."


def _read(file: str, shape: type[T]) -> T | None:
    try:
        return None if file == "clear" else shape.model_validate(read_document(Path(file)))
    except ValidationError as error:
        raise MeshError(f"{file} cannot be used ({explain(error)}).") from None


def _tell(home_folder: Path | None, order: PlannerOrder, confirmation: str) -> None:
    loop.run(_send(_with_a_mesh(home_folder), order))
    say(confirmation)


def _with_a_mesh(home_folder: Path | None) -> Home:
    home = Home.find(home_folder)
    if home.runtime.supervisor() is None:
        raise MeshError("No mesh is running in this home; start it with `mesh start`.")
    return home


async def _send(home: Home, order: PlannerOrder, timeout_s: float = 10) -> None:
    async with join(home, OPERATOR).connected() as node:
        await tell_planner(Operator(node, timeout_s), order)
