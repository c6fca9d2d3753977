"""Bringing a backup back, or repairing a home. Nothing that the home holds is deleted."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from filecmp import cmp
from pathlib import Path

from mesh.errors import MeshError
from mesh.mailbox import Mailbox
from shared.collider.rc1.wallet import owner_of
from shared.config.home import Home
from shared.config.settings import Settings
from shared.services.upkeep import stored_chain
from shared.services.upkeep.backups import (
    SETTINGS,
    WALLET,
    Manifest,
    places_in,
    unpack,
)
from shared.services.upkeep.damage import (
    DAMAGED,
    is_damaged,
    move,
    present,
    set_aside,
    spares,
    stopped,
)
from shared.services.upkeep.kept_limits import KeptLimits
from shared.services.upkeep.keys import WRONG_KEYS, Keys
from shared.store.schema import migrate


@dataclass(frozen=True)
class Restore:
    """A backup that is unpacked and checked. The home is as it was until a method is called."""

    manifest: Manifest
    discards: int | None
    """The entries of the home's record that the backup lacks. None if that cannot be read."""
    dropped: list[str]
    """The backup's mailbox or practice chain, if damaged."""
    wallet_note: str | None
    """Why the backup's wallet is not restored, if it has one that is not."""
    _staged: Home
    _home: Home
    _places: dict[str, Path]
    _settings: Settings

    @property
    def in_the_way(self) -> list[Path]:
        return list(present(self._places).values())

    @property
    def brings_wallet(self) -> bool:
        return WALLET in self._places

    def everything(self) -> tuple[Path | None, list[str]]:
        """Restore it all. Return where the home's files were moved, and which limits were kept."""
        notes = KeptLimits(self._staged, self._home, self._settings, not self.in_the_way).apply()
        return self._bring(self._places), notes

    def keys_only(self) -> Path | None:
        """Restore only the keys and any wallet. The home's record stays as it is."""
        try:
            Keys(self._staged, self._places["data.db"]).require_record_keys(every_author=True)
        except MeshError as error:
            if error.code != WRONG_KEYS:
                raise
            raise MeshError(
                "This backup lacks a key that signed this home's record; try another backup."
            ) from None
        wallet = {WALLET: self._home.wallet} if self.brings_wallet else {}
        return self._bring({"keys": self._home.keys} | wallet)

    def _bring(self, places: dict[str, Path]) -> Path | None:
        aside = set_aside(self._home, "before-restore", places)
        for name, place in places.items():
            if (self._staged.root / name).exists():
                move(self._staged.root / name, place)
        return aside


@contextmanager
def restoring(home: Home, settings: Settings, path: Path) -> Iterator[Restore]:
    with stopped(home), tempfile.TemporaryDirectory(dir=home.root, prefix=".restoring-") as folder:
        staged = Home(Path(folder))
        manifest, database = unpack(path, staged.root), staged.root / "data.db"
        _require_usable(path, database)
        dropped = [each for each in spares(staged) if is_damaged(each)]
        for each in dropped:
            each.unlink()
        if staged.mailbox.exists():
            Mailbox(staged.mailbox).close()
        places = places_in(home, settings)
        ours, theirs, wallet_note = owner_of(home.wallet), owner_of(staged.wallet), None
        if staged.wallet.exists() and not theirs:
            wallet_note = "The backup's wallet is damaged, and was not restored."
        elif theirs and ours not in (None, theirs):
            wallet_note = f"{home.wallet} was kept; the backup's other wallet was not restored."
        # Only its passphrase would show some damage, so a copy of the same key takes its place.
        if wallet_note or not theirs or (ours and cmp(home.wallet, staged.wallet, shallow=False)):
            del places[WALLET]
        if not home.settings_file.exists():
            places[SETTINGS] = home.settings_file
        discards = _discards(places["data.db"], database)
        names = [each.name for each in dropped]
        yield Restore(manifest, discards, names, wallet_note, staged, home, places, settings)


def repair(home: Home, database: Path) -> list[Path]:
    """Set aside a damaged mailbox or arena, and return where each was moved to."""
    with stopped(home):
        stored_chain.require_whole(database)
        broken = {path.name: path for path in spares(home) if is_damaged(path)}
        aside = set_aside(home, "damaged", broken)
    return [aside / name for name in broken] if aside else []


def _require_usable(path: Path, database: Path) -> None:
    if not database.exists() or not database.stat().st_size:
        raise MeshError(f"{path} holds no database.")
    try:
        stored_chain.require_whole(database)
    except MeshError as error:
        if error.code != DAMAGED:
            raise
        raise MeshError(f"The database in {path} is damaged; try an earlier backup.") from None
    migrate(database)


def _discards(own: Path, restored: Path) -> int | None:
    try:
        return stored_chain.entries_lost(own, restored)
    except MeshError:
        return None
