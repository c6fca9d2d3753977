"""A process's one connection to the store, shared by its tasks a transaction at a time."""

import asyncio
import gc
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import aiosqlite

from mesh.errors import MeshError, TryAgain
from shared.store.schema import BUSY_TIMEOUT_S, is_damage, migrate

_TRANSIENT_FAULTS = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)

T = TypeVar("T")
Cache = dict[str, tuple[object, object]]
"""The last result of each slow query, by name, with the revision that it was computed at."""


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Pause the collector, which would walk a long record's rows many times and find no cycle."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Transaction:
    def __init__(
        self, connection: aiosqlite.Connection, direct: sqlite3.Connection | None, cache: Cache
    ) -> None:
        self._connection = connection
        self._direct = direct
        self._cache = cache

    async def cached(self, name: str, revision: object, compute: Callable[[], Awaitable[T]]) -> T:
        """Return the last result of `compute`, or a new one if `revision` has changed.

        A revision is cheap to read, and differs whenever the result may.
        """
        if name not in self._cache or self._cache[name][0] != revision:
            with _gc_paused():
                self._cache[name] = revision, await compute()
        return cast(T, self._cache[name][1])

    async def rows(self, sql: str, *values: object) -> list[dict[str, Any]]:
        if self._direct:
            rows = self._direct.execute(sql, values).fetchall()
        else:
            rows = list(await self._connection.execute_fetchall(sql, values))
        # `dict(row)` would search the columns once for each of them.
        names = rows[0].keys() if rows else []
        return [dict(zip(names, row, strict=True)) for row in rows]

    async def tuples(self, sql: str, *values: object) -> list[Any]:
        """Return rows as tuples, which is quicker for a long table."""
        async with self._connection.cursor() as cursor:
            cursor.row_factory = None
            await cursor.execute(sql, values)
            return list(await cursor.fetchall())

    async def row(self, sql: str, *values: object) -> dict[str, Any] | None:
        return next(iter(await self.rows(sql, *values)), None)

    @asynccontextmanager
    async def all_or_nothing(self) -> AsyncIterator[None]:
        """Undo a block's writes if it raises, and keep the rest of the transaction."""
        await self.rows("SAVEPOINT block")
        try:
            yield
        except MeshError:
            await self.rows("ROLLBACK TO block")
            raise

    async def insert(self, table: str, **columns: object) -> None:
        marks = ", ".join("?" * len(columns))
        await self.rows(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", *columns.values()
        )


class Database:
    def __init__(
        self, connection: aiosqlite.Connection, direct: sqlite3.Connection, cache: Cache
    ) -> None:
        self._connection = connection
        self._direct = direct
        self._cache = cache
        self._turn = asyncio.Lock()

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path, cache: Cache | None = None) -> AsyncIterator[Self]:
        """Open the store, and bring it up to date. A `cache` outlasts the connection."""
        await asyncio.to_thread(migrate, path)
        direct = sqlite3.connect(
            path, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
        )
        async with aiosqlite.Connection(lambda: direct, iter_chunk_size=64) as connection:
            connection.row_factory = sqlite3.Row
            await connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
            yield cls(connection, direct, {} if cache is None else cache)

    async def version(self) -> int:
        """Return a number that changes whenever another process has written."""
        async with self._turn:
            ((version,),) = await self._connection.execute_fetchall("PRAGMA data_version")
        return int(version)

    def reading(self) -> AbstractAsyncContextManager[Transaction]:
        """Begin a transaction on a consistent snapshot, which blocks no writer."""
        return self._transaction("BEGIN", None)

    def writing(self) -> AbstractAsyncContextManager[Transaction]:
        """Begin a transaction that holds the write lock. Await nothing but the store inside it."""
        # Only taking the lock and committing can wait. A trip to the thread for each statement
        # between them costs more than the statement, and every other writer waits for it too.
        return self._transaction("BEGIN IMMEDIATE", self._direct)

    @asynccontextmanager
    async def _transaction(
        self, begin: str, direct: sqlite3.Connection | None
    ) -> AsyncIterator[Transaction]:
        async with self._turn:
            try:
                await self._connection.execute_fetchall(begin)
                yield Transaction(self._connection, direct, self._cache)
                await self._connection.commit()
            except BaseException as error:
                await self._connection.rollback()
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _TRANSIENT_FAULTS:
                    raise TryAgain(f"The database is unavailable: {error}.") from None
                if is_damage(error):
                    raise MeshError("The database is damaged.", hint="See `mesh doctor`.") from None
                raise
