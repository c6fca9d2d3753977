"""A home's signing keys: making them, changing them, and holding them to its record."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nacl.exceptions import CryptoError
from nacl.signing import VerifyKey

from mesh import key_rotation
from mesh.errors import MeshError
from mesh.identity import Identity, fingerprint, key_path
from mesh.roster import Roster, RosterEntry, enrol, entries_in
from shared.config.home import Home
from shared.names import BOOKKEEPER, IDENTITIES, INDISPENSABLE
from shared.services.upkeep import stored_chain
from shared.services.upkeep.damage import mark_has_record, set_aside, stopped

WRONG_KEYS = "wrong_keys"


class ListedKey(RosterEntry):
    fingerprint: str | None


@dataclass(frozen=True)
class Keys:
    home: Home
    database: Path

    def enrol(self, names: Iterable[str] = IDENTITIES, *, is_thorough: bool = False) -> Roster:
        """Give each new name a key, unless the home's keys are not those of its record."""
        names = list(names)
        is_new = not entries_in(self.home.keys).keys() >= set(names)
        self.require_record_keys(every_author=is_thorough or is_new)
        return enrol(self.home.keys, names)

    def require_record_keys(self, *, every_author: bool) -> None:
        """Refuse keys that did not sign the last entry, or with `every_author` the whole record."""
        # A roster that is rebuilt from key files has forgotten the bookkeeper's retired keys.
        links = list(stored_chain.links(self.database, only_last=bool(entries_in(self.home.keys))))
        authors = stored_chain.authors(self.database) if every_author else set()
        held = self._held()
        is_kept = all(any(_signed(key, each) for key in held.get(BOOKKEEPER, ())) for each in links)
        if not is_kept or authors.difference(*held.values()):
            stored_chain.require_whole(self.database)  # Damage would look the same.
            raise MeshError(
                f"The keys that signed the record in {self.database} are not in {self.home.keys}, "
                "so nothing will be signed. Bring them back with `mesh restore FILE --keys-only`, "
                "or begin a new record with `mesh keys start-over`.",
                WRONG_KEYS,
            )

    def listing(self) -> dict[str, ListedKey]:
        return {
            name: ListedKey(
                **entry.model_dump(),
                fingerprint=entry.pubkey and fingerprint(bytes.fromhex(entry.pubkey)),
            )
            for name, entry in self._entries().items()
        }

    def own_key(self, name: str) -> bytes:
        """Return the public key with which this machine joins a mesh, making it if need be."""
        if not key_path(self.home.keys, name).exists():
            Identity(name).save(self.home.keys)
        return Identity.load(self.home.keys, name).public_key

    def admit_remote(self, name: str, public_key: str) -> None:
        if not re.fullmatch(r"[0-9a-fA-F]{64}", public_key.strip()):
            raise MeshError("A public key is 64 hexadecimal digits, as `mesh keys new` prints it.")
        self._require_idle(name)
        key_rotation.admit_remote(self.home.keys, name, bytes.fromhex(public_key.strip()))

    def rotate(self, name: str) -> bytes:
        self._require_idle(name)
        return key_rotation.rotate(self.home.keys, name).public_key

    def revoke(self, name: str) -> None:
        if name in INDISPENSABLE:
            raise MeshError(f"No mesh runs without the {name}; use `mesh keys rotate {name}`.")
        self._entries()
        key_rotation.revoke(self.home.keys, name)

    def start_over(self) -> Path | None:
        """Set aside a record whose keys are lost. Returns the folder that it is in."""
        with stopped(self.home):
            try:
                self.require_record_keys(every_author=True)
            except MeshError as error:
                if error.code != WRONG_KEYS:
                    raise
            else:
                raise MeshError("This home's keys fit its record, so nothing was changed.")
            home = self.home
            places = {"data.db": self.database, "data/mailbox.db": home.mailbox, "keys": home.keys}
            aside = set_aside(home, "lost-keys", places)
            mark_has_record(home)
            return aside

    def _entries(self) -> dict[str, RosterEntry]:
        """Return the roster, enrolling new names. A lost key is no error, as it can be replaced."""
        if new := set(IDENTITIES) - entries_in(self.home.keys).keys():
            self.enrol(new)
        return entries_in(self.home.keys)

    def _held(self) -> dict[str, set[bytes]]:
        """Return by name the roster's keys, and the key files that enrolling would add to it."""
        entries = entries_in(self.home.keys)
        held = {name: entry.every_key for name, entry in entries.items()}
        for name in {path.stem for path in self.home.keys.glob("*.pem")} - held.keys():
            with suppress(MeshError):
                held[name] = {Identity.load(self.home.keys, name).public_key}
        return held

    def _require_idle(self, name: str) -> None:
        entry, runtime = self._entries().get(name), self.home.runtime
        if entry and entry.is_here and (runtime.supervisor() or runtime.is_running(name)):
            raise MeshError(f"The running mesh is using {name}'s key; run `mesh stop` first.")


def _signed(public_key: bytes, link: stored_chain.ChainLink) -> bool:
    try:
        VerifyKey(public_key).verify(link.signed, link.signature)
    except CryptoError:
        return False
    return True
