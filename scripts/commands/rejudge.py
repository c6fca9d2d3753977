"""`mesh duels rejudge`."""

import asyncio
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from pydantic import BaseModel

from mesh import loop
from mesh.errors import MeshError
from mesh.node import Node
from mesh.text import one_line
from scripts.runtime.preflight import duel_session
from scripts.runtime.session import database_in_use
from scripts.runtime.stopping import interruptible
from scripts.views.duel import percent
from scripts.views.terminal import (
    HomeOption,
    JsonOption,
    err,
    new_app,
    open_home,
    out,
    print_json,
    progress,
    say,
    table,
)
from shared.config.documents import read_text
from shared.config.home import Home
from shared.config.settings import Settings
from shared.duel.lineup import Lineup, choose_lineup, models_in
from shared.llm.providers import HOW_TO_CONNECT
from shared.names import MODERATOR
from shared.protocol.duel import Rejudge, Rejudged
from shared.services.duels.examples import examples
from shared.services.duels.report import complete_id, report_on
from shared.store import duels, record
from shared.store.database import Database

app = new_app()

_AT_ONCE = 8
_MOST_PROMPT_CHARS = 100_000


class Case(BaseModel):
    duel_id: str
    question: str
    winner: str
    probability: float | None = None
    happened: int | None = None
    new_winner: str | None = None
    new_probability: float | None = None
    new_reasoning: str | None = None
    error: str | None = None

    @property
    def is_flip(self) -> bool:
        return self.new_winner not in (None, self.winner)


@app.command(epilog="Example: mesh duels rejudge --examples --prompt new-judge.md")
def rejudge(
    duel_ids: Annotated[list[str] | None, typer.Argument(help="Else the newest duels.")] = None,
    prompt: Annotated[Path | None, typer.Option(metavar="FILE", help="A prompt to try.")] = None,
    model: Annotated[str | None, typer.Option(help="provider:model; else the judge's.")] = None,
    use_examples: Annotated[
        bool, typer.Option("--examples", help="The seven bundled, model-labelled debates.")
    ] = False,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many of the newest.")] = 50,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Judge stored debates again and show what flips. No verdict or bet is changed."""
    home, settings = open_home(home_folder)
    text = read_text(prompt).replace("\r\n", "\n") if prompt else None
    if text is not None and not 0 < len(text.strip()) <= _MOST_PROMPT_CHARS - 1000:
        raise MeshError(f"{prompt} is empty, or too long to be a prompt.")
    judge = models_in(choose_lineup(settings, model)).get("judge")
    if judge is None:
        raise MeshError(f"Re-judging needs a model. {HOW_TO_CONNECT}")
    if use_examples:
        cases = [
            Case(duel_id=n, question=e.brief.question, winner=e.winner)
            for n, e in examples().items()
        ]
    else:
        cases = loop.run(_stored_cases(database_in_use(home, settings), duel_ids or [], limit))
    if not cases:
        raise MeshError("No stored duel was judged by a model; try --examples.")
    orders = [
        Rejudge(duel_id=c.duel_id, is_example=use_examples, model=str(judge), prompt=text)
        for c in cases
    ]
    loop.run(_run(home, settings, cases, orders))
    _report(cases, str(judge), as_json)


async def _stored_cases(path: Path, typed_ids: list[str], limit: int) -> list[Case]:
    """The baseline's turns quote the price, which no model may see, so its duels are left out."""
    cases, scored_markets = [], set[str]()
    async with Database.open(path) as database:
        async with database.reading() as tx:
            newest = await duels.newest_ids(tx, 10_000)
        for duel_id in [await complete_id(database, typed) for typed in typed_ids] or newest:
            report = await report_on(database, duel_id)
            if report.verdict and not report.baseline:
                async with database.reading() as tx:
                    happened = await record.happened(tx, duel_id)
                if happened is not None and report.market_id in scored_markets:
                    happened = None  # A market counts once.
                elif happened is not None:
                    scored_markets.add(report.market_id)
                was = {"winner": report.verdict.winner, "probability": report.verdict.probability}
                cases.append(
                    Case(duel_id=duel_id, question=report.market.question, happened=happened, **was)
                )
            if len(cases) == limit and not typed_ids:
                break
    return cases


async def _run(home: Home, settings: Settings, cases: list[Case], orders: list[Rejudge]) -> None:
    model, waiting = orders[0].model, list(zip(cases, orders, strict=True))

    async def work(node: Node, most: int) -> None:
        # After one failure the rest would most likely fail too, and cost as much.
        while waiting and most and not any(case.error for case in cases):
            (case, order), most = waiting.pop(0), most - 1
            try:
                timeout_s = settings.mesh_turn_timeout_s + 20
                ruling = (
                    await node.request(MODERATOR, order, Rejudged, timeout_s=timeout_s)
                ).ruling
                case.new_winner, case.new_probability = ruling.winner, ruling.probability
                case.new_reasoning = ruling.reasoning
            except MeshError as error:
                case.error = str(error)
            advance(len(cases) - len(waiting))

    lineup = Lineup(bull=model, bear=model, judge=model)
    async with interruptible(), duel_session(home, settings, lineup) as node:
        with progress("Re-judging", len(cases)) as advance:
            await work(node, 1)
            await asyncio.gather(*(work(node, len(cases)) for _ in range(_AT_ONCE)))


def _report(cases: list[Case], model: str, as_json: bool) -> None:
    judged = [case for case in cases if case.new_winner]
    pairs = [
        ((case.probability - case.happened) ** 2, (case.new_probability - case.happened) ** 2)
        for case in judged
        if case.happened is not None
        and case.probability is not None
        and case.new_probability is not None
    ]
    before, after = map(fmean, zip(*pairs, strict=True)) if pairs else (0.0, 0.0)
    brier = {"n": len(pairs), "before": before, "after": after, "change": after - before}
    flips = [case for case in judged if case.is_flip]
    if as_json:
        print_json(
            {
                "model": model,
                "n": len(judged),
                "flips": len(flips),
                "brier": brier if pairs else None,
                "cases": cases,
            }
        )
    elif judged:
        rows = [
            (
                *(case.duel_id[:17], one_line(case.question, 60)),
                case.winner + ("" if case.probability is None else f" {percent(case.probability)}"),
                *(
                    f"{case.new_winner} {percent(case.new_probability)}",
                    "FLIP" if case.is_flip else "",
                ),
            )
            for case in judged
        ]
        out.print(table(["Duel", "Question", "Before", "Now", ""], rows))
        for case in flips:
            say(f"\n{case.duel_id} flipped: {case.new_reasoning}")
        say(f"\n{len(flips)} of {len(judged)} winners flipped, judged by {model}.", "bold")
        if pairs:
            say(f"Brier score on {len(pairs)} resolved: {before:.4f} before, {after:.4f} now.")
            say("The model may remember these outcomes, so a gain here shows no skill.", "dim")
    if error := next((case.error for case in cases if case.error), None):
        say(f"Stopped after {len(judged)} of {len(cases)}. {error}", "red", err)
        raise typer.Exit(1)
