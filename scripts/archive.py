"""A home as one zip file, and back. See docs/operating.md."""

import json
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import ExitStack, closing
from pathlib import Path

import tomli_w
from pydantic import BaseModel

from mesh import mailbox
from mesh.errors import MeshError
from mesh.files import drafting
from shared.clock import Moment, now
from shared.collider.play_mode import settings_path
from shared.config.home import Home
from shared.config.loading import load_settings, stored_settings
from shared.config.secrets import is_secret
from shared.config.settings import Settings
from shared.store import schema

FORMAT_VERSION = 1
_MANIFEST = "oddsmesh-backup.json"
_DATABASES = ("data.db", "data/mailbox.db", "data/arena.db")
_SETTINGS = "mesh.toml"
_PATHS = ("delphi_duel_db", "collider_data_dir")
"""Restored elsewhere, these would lead into the first home's live files."""


class Manifest(BaseModel):
    version: int = FORMAT_VERSION
    made_at: Moment
    left_out: list[str]
    """What was secret."""


def back_up(home: Home, settings: Settings, path: Path) -> Manifest:
    places = {name: place for name, place in _places(home, settings).items() if place.exists()}
    if "data.db" not in places:
        raise MeshError(f"{home.root} has no database, so there is nothing to back up.")
    stored = {name: value for name, value in stored_settings(home).items() if name not in _PATHS}
    secret = [name for name, value in stored.items() if is_secret(name, value)]
    manifest = Manifest(made_at=now(), left_out=[name.upper() for name in secret])
    if home.provider_keys.exists():
        manifest.left_out.append("the co-manager's connection")
    with (
        drafting(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
        tempfile.TemporaryDirectory(dir=path.parent) as folder,
    ):
        copies = _snapshot({n: places[n] for n in _DATABASES if n in places}, Path(folder))
        for name, place in (places | copies).items():
            for file in sorted(place.rglob("*")) if place.is_dir() else [place]:
                if file.is_file() and "__pycache__" not in file.parts and file.name != ".lock":
                    archive.write(file, Path(name, file.relative_to(place)))
        archive.writestr(
            _SETTINGS, tomli_w.dumps({n: stored[n] for n in stored if n not in secret})
        )
        archive.writestr(_MANIFEST, manifest.model_dump_json())
    return manifest


def restore(home: Home, path: Path, *, replace: bool) -> tuple[Manifest, Path | None]:
    """Also returns the folder that the home's own files were moved to, if it had any."""
    home.root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.root, prefix=".restoring-") as folder:
        staged = Home(Path(folder))
        manifest = _unpack(path, staged.root)
        _require_sound(staged)
        places = _places(home, load_settings(home))
        if not home.settings_file.exists():
            places[_SETTINGS] = home.settings_file
        present = {
            name + suffix: found
            for name, place in places.items()
            for suffix in ("", "-wal", "-shm")
            if _holds_something(found := place.with_name(place.name + suffix))
        }
        if present and not replace:
            raise MeshError(
                f"{next(iter(present.values()))} exists; pass --replace to move this home's "
                "data aside, or choose another --home."
            )
        aside = None
        if present:
            prefix = f"before-restore-{now():%Y%m%d}-"
            aside = Path(tempfile.mkdtemp(dir=home.root, prefix=prefix))
            for name, found in present.items():
                _move(found, aside / name)
        for name, place in places.items():
            if (staged.root / name).exists():
                _move(staged.root / name, place)
    return manifest, aside


def is_backup(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return _MANIFEST in archive.namelist()


def _places(home: Home, settings: Settings) -> dict[str, Path]:
    """From its name in the archive to its place on disk."""
    databases = (settings.database(home), home.mailbox, home.arena)
    return {
        **dict(zip(_DATABASES, databases, strict=True)),
        **{name: home.root / name for name in ("keys", "specialists")},
        "data/settings.json": settings_path(home, settings),
    }


def _snapshot(databases: dict[str, Path], folder: Path) -> dict[str, Path]:
    """All as of one instant, as a power cut would leave them: the mesh recovers from that."""
    copies = {name: folder / Path(name).name for name in databases}
    try:
        with ExitStack() as stack:
            readers = {}
            with ExitStack() as writers_held:
                for name, path in databases.items():
                    writers_held.enter_context(_opened(path)).execute("BEGIN IMMEDIATE")
                    readers[name] = stack.enter_context(_opened(path))
                    readers[name].executescript("BEGIN; SELECT COUNT(*) FROM sqlite_master")
            for name, reader in readers.items():
                with _opened(copies[name]) as copy:
                    reader.backup(copy)
    except sqlite3.Error as error:
        raise MeshError(f"The databases cannot be copied: {error}.") from None
    return copies


def _opened(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, schema.BUSY_TIMEOUT_S, isolation_level=None))


def _unpack(path: Path, folder: Path) -> Manifest:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > shutil.disk_usage(folder).free:
                raise MeshError(f"There is not enough disk space to unpack {path}.")
            written = json.loads(archive.read(_MANIFEST))
            if written["version"] > FORMAT_VERSION:
                raise MeshError(f"{path} was written by a newer Oddsmesh; upgrade to open it.")
            archive.extractall(folder)
        for each in folder.rglob("*"):
            each.chmod(0o700 if each.is_dir() else 0o600)
        return Manifest.model_validate(written)
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError):
        raise MeshError(f"{path} is damaged, or is not an Oddsmesh backup.") from None


def _require_sound(staged: Home) -> None:
    if not (staged.root / "data.db").exists():
        raise MeshError("The backup holds no database.")
    schema.migrate(staged.root / "data.db")
    if staged.mailbox.exists():
        mailbox.Mailbox(staged.mailbox).close()


def _holds_something(path: Path) -> bool:
    """A checkout's keys folder starts with a README."""
    if path.is_dir():
        return any(each.name != "README.md" for each in path.iterdir())
    return path.exists()


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if source.is_dir() and target.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.move(source, target)
