"""Figures that take a pass over a whole history. Only the bookkeeper writes this table.

A stored figure is used only while all that it rests on stands, so it never changes an answer.
"""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from shared.store.database import Database, Transaction

T = TypeVar("T")


@dataclass(frozen=True)
class Figure(Generic[T]):
    name: str
    shape: Any
    """The type `T`."""
    revision: object
    """It differs whenever the figure may. It is cheap to read, and its `repr` is compared."""
    work_out: Callable[[], Awaitable[T]]

    async def read(self, tx: Transaction) -> T:
        content = await self._stored(tx)
        if content is None:
            return await self.work_out()
        found: T = _adapter(self.shape).validate_json(content)
        return found

    async def _stored(self, tx: Transaction) -> str | None:
        row = await tx.row("SELECT revision, content FROM figures WHERE name = ?", self.name)
        return row["content"] if row and row["revision"] == self._stamp() else None

    def _stamp(self) -> str:
        return f"{_code_hash()} {self.revision!r}"

    async def renewed(self, tx: Transaction) -> tuple[str, str, str] | None:
        """Its new row, unless the stored one stands."""
        if await self._stored(tx) is not None:
            return None
        # By way of Python's own values, since a reply's JSON rounds times and amounts.
        plain = _adapter(self.shape).dump_python(await self.work_out(), round_trip=True)
        return self.name, self._stamp(), to_json(plain).decode()


class Kept(Generic[T]):
    """A figure, in the memory of a process that asks for it often."""

    def __init__(self) -> None:
        self._kept: tuple[object, T] | None = None
        self._lock = asyncio.Lock()

    async def read(self, tx: Transaction, figure: Figure[T]) -> T:
        async with self._lock:
            if self._kept is None or self._kept[0] != figure.revision:
                self._kept = figure.revision, await figure.read(tx)
            return self._kept[1]


async def renew(
    database: Database, figure_in: Callable[[Transaction], Awaitable[Figure[Any]]]
) -> None:
    async with database.reading() as tx:
        row = await (await figure_in(tx)).renewed(tx)
    if row:
        async with database.writing() as tx:
            await tx.rows("REPLACE INTO figures VALUES (?, ?, ?)", *row)


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


@cache
def _code_hash() -> str:
    """So that a release which scores differently never shows an earlier one's figures."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*")):
        if path.suffix in (".py", ".sql"):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
