"""The faults. Each is a context manager that holds for as long as the storm lets it."""

import resource
import sqlite3
from contextlib import closing, contextmanager, suppress

import psutil

from tests.support.product import name_of

_UNLIMITED = resource.RLIM_INFINITY


def _processes(world):
    found = {name_of(each): each for each in world.product.processes()}
    found |= {name_of(each): each for each in world.product.processes("template")}
    for name, process in {"supervisor": world.supervisor, **world.extras}.items():
        with suppress(psutil.NoSuchProcess):
            found[name] = psutil.Process(process.pid)
    return found


def _victim(world, rng, name):
    """The supervisor is picked less often, since its death restarts all the others."""
    processes = _processes(world)
    names = sorted(processes)
    weights = [{"supervisor": 0.3, "router": 2, "planner": 2}.get(each, 1) for each in names]
    name = name if name in processes else rng.choices(names, weights)[0]
    return name, processes[name]


@contextmanager
def kill(world, rng, name=None):
    name, process = _victim(world, rng, name)
    with suppress(psutil.NoSuchProcess):
        process.kill()
    yield name


@contextmanager
def freeze(world, rng, name=None):
    name, process = _victim(world, rng, name)
    with suppress(psutil.NoSuchProcess):
        process.suspend()
    try:
        yield name
    finally:
        with suppress(psutil.NoSuchProcess):
            process.resume()


@contextmanager
def lock(world, rng, name=None):
    name = name or rng.choice(["data.db", "data/mailbox.db", "data/arena.db"])
    with closing(sqlite3.connect(world.product.home / name, timeout=5)) as db:
        with suppress(sqlite3.OperationalError):  # Then a frozen process holds it, as well.
            db.execute("BEGIN IMMEDIATE")
        yield name


@contextmanager
def fill_disk(world, rng, name=None):
    """A file-size limit of nothing fails every write to a file, and needs no privilege."""

    def limit(size):
        for process in _processes(world).values():
            with suppress(psutil.NoSuchProcess, ProcessLookupError):
                process.rlimit(psutil.RLIMIT_FSIZE, (size, _UNLIMITED))

    limit(0)
    try:
        yield "every process"
    finally:
        # Twice, for a child that inherited the limit while it was being lifted.
        limit(_UNLIMITED)
        limit(_UNLIMITED)


@contextmanager
def jump_clock(world, rng, name=None):
    seconds = rng.choice([-1, 1]) * rng.choice([30, 900, 7200])
    world.shift_clock(seconds)
    try:
        yield f"{seconds:+} s, and back"
    finally:
        world.shift_clock(0)
