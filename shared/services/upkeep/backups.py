"""A home as one zip file. See docs/operating.md.

The databases are copied as of one instant. Secret settings are left out, and so are the paths of
the database and the planner's folder, so that files go where the receiving home keeps them. An
earlier file is replaced only if the home still has all of its record entries, keys and wallet, and
at least as many duels, model calls and throws.
"""

import json
import shutil
import tempfile
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path

import tomli_w
from pydantic import BaseModel

from mesh.errors import MeshError
from mesh.files import atomic_write
from mesh.roster import entries_in
from shared.clock import Moment, now
from shared.collider.play_mode import settings_paths
from shared.collider.rc1.wallet import Keystore, owner_of
from shared.collider.settings import read_settings
from shared.config.home import Home
from shared.config.loader import stored_settings
from shared.config.secrets import is_secret
from shared.config.settings import Settings
from shared.services.upkeep import stored_chain
from shared.services.upkeep.damage import DAMAGED, opened, require_sound_spares, spares
from shared.services.upkeep.keys import Keys

FORMAT_VERSION = 1
_MANIFEST = "oddsmesh-backup.json"
_DATABASES = ("data.db", "data/mailbox.db", "data/arena.db")
SETTINGS = "mesh.toml"
WALLET = "data/wallet.json"
_PATHS = ("delphi_duel_db", "collider_data_dir", "mesh_timestamp_roots", "collider_passphrase_file")
"""Settings that are left out, since after a restore they would point into the first home."""
# `zipfile` raises a RuntimeError for a password, and for a compression that it does not know.
_UNREADABLE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
    *(LookupError, TypeError, ValueError),
)
_WEBHOOKS = {
    "watches": "UPDATE watches SET webhook = NULL WHERE webhook IS NOT NULL",
    "alerts": "UPDATE alerts SET webhook = NULL WHERE webhook IS NOT NULL",
    # It is boxed, but the key that opens the box is in the backup too.
    "jobs": "UPDATE jobs SET spec = json_remove(spec, '$.boxed_webhook')"
    " WHERE kind = 'watch' AND json_extract(spec, '$.boxed_webhook') IS NOT NULL",
}


class Manifest(BaseModel):
    version: int = FORMAT_VERSION
    made_at: Moment
    left_out: list[str]
    """The secrets that the backup does not hold."""


def back_up(home: Home, settings: Settings, path: Path) -> Manifest:
    """Write a backup of a sound home. It replaces only a backup that holds nothing more."""
    database = settings.database(home)
    if not database.exists():
        raise MeshError(f"{home.root} has no database, so there is nothing to back up.")
    stored_chain.require_whole(database)
    require_sound_spares(spares(home))
    Keys(home, database).enrol(is_thorough=True)
    Keystore.find(home.wallet)
    for file in settings_paths(home, settings):
        read_settings(file)
    if path.exists():
        _require_replaceable(path, home, database)
    places = {name: place for name, place in places_in(home, settings).items() if place.exists()}
    stored = {name: value for name, value in stored_settings(home).items() if name not in _PATHS}
    secret = [name for name, value in stored.items() if is_secret(name, value)]
    manifest = Manifest(made_at=now(), left_out=[name.upper() for name in secret])
    if home.provider_keys.exists():
        manifest.left_out.append("the co-manager's connection")
    passphrase = settings.passphrase_file(home)
    if home.wallet.exists():
        manifest.left_out.append("the wallet's passphrase")
    with (
        atomic_write(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
        tempfile.TemporaryDirectory(dir=path.parent) as folder,
    ):
        copies = _snapshot({n: places[n] for n in _DATABASES if n in places}, Path(folder))
        if _drop_webhooks(copies):
            manifest.left_out.append("the watches' own webhooks")
        for name, file in files_in(places | copies, passphrase).items():
            archive.write(file, name)
        archive.writestr(SETTINGS, tomli_w.dumps({n: stored[n] for n in stored if n not in secret}))
        archive.writestr(_MANIFEST, manifest.model_dump_json())
    return manifest


def _drop_webhooks(copies: dict[str, Path]) -> bool:
    """Remove webhooks from the copies, of any release's store. Return whether a watch had one."""
    with opened(copies["data.db"]) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        dropped = {t: db.execute(sql).rowcount for t, sql in _WEBHOOKS.items() if t in tables}
    for copy in copies.values() if any(dropped.values()) else ():
        with opened(copy) as db:
            db.execute("VACUUM")  # Free pages keep what was deleted, in the mailbox too.
    return bool(dropped.get("watches"))


def files_in(places: dict[str, Path], passphrase: Path | None) -> dict[Path, Path]:
    """Return each file that belongs in a backup, by its name there."""
    return {
        Path(name, file.relative_to(place)): file
        for name, place in places.items()
        for file in (sorted(place.rglob("*")) if place.is_dir() else [place])
        if _belongs(file, passphrase)
    }


def _belongs(file: Path, passphrase: Path | None) -> bool:
    if passphrase and file.resolve() == passphrase.resolve():
        return False
    return file.is_file() and "__pycache__" not in file.parts and file.name != ".lock"


def _require_replaceable(path: Path, home: Home, database: Path) -> None:
    if not _is_backup(path):
        raise MeshError(f"{path} exists and is not an earlier backup; choose another name.")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        earlier = Home(Path(folder))
        try:
            unpack(path, earlier.root)
            lost = stored_chain.losses(earlier.root / "data.db", database)
        except MeshError as error:
            if error.code != DAMAGED:
                raise
            raise MeshError(f"{path} is damaged; delete it, or choose another name.") from None
        if keys := _every_key(earlier) - _every_key(home):
            lost.append(f"{len(keys)} keys")
        if owner_of(earlier.wallet) not in (None, owner_of(home.wallet)):
            lost.append("a wallet")
    if lost:
        raise MeshError(
            f"{path} holds {', '.join(lost)} that this home lacks, so it was kept. "
            "Restore it, or choose another name."
        )


def _every_key(home: Home) -> set[bytes]:
    return {key for entry in entries_in(home.keys).values() for key in entry.every_key}


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return _MANIFEST in archive.namelist()
    except zipfile.BadZipFile:
        return False


def places_in(home: Home, settings: Settings) -> dict[str, Path]:
    """Return each backed-up path, by its name in the archive."""
    databases = (settings.database(home), home.mailbox, home.arena)
    return {
        **dict(zip(_DATABASES, databases, strict=True)),
        **{name: home.root / name for name in ("keys", "specialists")},
        **{f"data/{file.name}": file for file in settings_paths(home, settings)},
        WALLET: home.wallet,
    }


def _snapshot(databases: dict[str, Path], folder: Path) -> dict[str, Path]:
    """Copy the databases as of one instant, which the mesh recovers from as from a power cut."""
    copies = {name: folder / Path(name).name for name in databases}
    with ExitStack() as stack:
        readers = {}
        with ExitStack() as writers_held:
            for name, path in databases.items():
                writers_held.enter_context(opened(path)).execute("BEGIN IMMEDIATE")
                readers[name] = stack.enter_context(opened(path))
                readers[name].executescript("BEGIN; SELECT COUNT(*) FROM sqlite_master")
        for name, reader in readers.items():
            with opened(copies[name]) as copy:
                reader.backup(copy)
    return copies


def unpack(path: Path, folder: Path) -> Manifest:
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
    except _UNREADABLE:
        raise MeshError(f"{path} is damaged, or is not an Oddsmesh backup.", DAMAGED) from None
