"""The wallet: one secp256k1 key, in a version 3 keystore that other Ethereum wallets can import."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, BaseModel, Field, SecretStr, ValidationError

from mesh.errors import MeshError
from mesh.files import atomic_write
from shared.collider.rc1.ethereum import accounts, signable, signable_text, user_of
from shared.collider.rc1.wallet_lock import hold_for_play
from shared.config.json_toml import read_text

NO_WALLET = "This home has no wallet; run `mesh wallet create`, or `mesh wallet import`."
_MOST_BYTES = 16_384
_Address = Annotated[str, Field(pattern=r"^(0x)?[0-9a-fA-F]{40}$")]
_Hex = Annotated[str, Field(pattern=r"^(0x)?[0-9a-fA-F]+$")]


class _Work(BaseModel):
    """The key derivation's parameters.

    They are bounded, so that a file cannot ask for hours or for all the memory there is.
    """

    n: int = Field(1, le=2**20)
    r: int = Field(1, le=8)
    p: int = Field(1, le=8)
    c: int = Field(1, le=10**7)
    dklen: int = Field(32, le=64)
    salt: _Hex


class _Vector(BaseModel):
    iv: _Hex


class _Cipher(BaseModel):
    kdf: Literal["scrypt", "pbkdf2"]
    kdfparams: _Work
    cipherparams: _Vector
    ciphertext: Annotated[_Hex, Field(min_length=62)]
    mac: Annotated[_Hex, Field(min_length=64)]


class _Outline(BaseModel):
    version: Literal[3]
    address: _Address | None = None
    crypto: _Cipher = Field(validation_alias=AliasChoices("crypto", "Crypto"))


@dataclass(frozen=True)
class Wallet:
    """An unlocked wallet, which can sign."""

    _account: Any = field(repr=False)

    @classmethod
    def create(cls) -> Self:
        return cls(accounts().create())

    @classmethod
    def of_key(cls, key: SecretStr) -> Self:
        digits = key.get_secret_value().strip().lower().removeprefix("0x")
        try:
            if re.fullmatch(r"[0-9a-f]{64}", digits) and int(digits, 16):
                return cls(accounts().from_key(bytes.fromhex(digits)))
        except ValueError:
            pass
        raise MeshError("That is neither a keystore nor a private key of 64 hex digits.")

    @property
    def user(self) -> str:
        return user_of(self._account.address)

    def sign(self, typed_data: dict[str, Any]) -> str:
        return self._sign(signable(typed_data))

    def sign_text(self, text: str) -> str:
        return self._sign(signable_text(text))

    def sign_transaction(self, transaction: dict[str, Any]) -> bytes:
        return bytes(self._account.sign_transaction(transaction).raw_transaction)

    def _sign(self, message: Any) -> str:
        return f"0x{bytes(self._account.sign_message(message).signature).hex()}"

    def save(self, path: Path, passphrase: SecretStr) -> None:
        content = json.dumps(self._account.encrypt(passphrase.get_secret_value(), kdf="scrypt"))
        try:
            with atomic_write(path, overwrite=False) as draft:
                draft.write_bytes(content.encode())
        except FileExistsError:
            raise in_the_way(path) from None
        except OSError as error:
            raise MeshError(f"No wallet was saved in {path}: {error.strerror}.") from None


@dataclass(frozen=True)
class Keystore:
    """A locked wallet's file."""

    path: Path
    user: str
    """The user that the file names, which opening it confirms. Empty if it does not say."""
    _document: dict[str, Any] = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> Self:
        text = read_text(path, _MOST_BYTES)
        try:
            address = _Outline.model_validate_json(text).address
        except ValidationError:
            raise MeshError(f"{path} is not a version 3 keystore that can be opened.") from None
        return cls(path, user_of(address) if address else "", json.loads(text))

    @classmethod
    def find(cls, path: Path) -> Self | None:
        """Return a home's keystore, or None if it has none.

        It is the planner's own, which must name its address so that it can be played as while
        closed.
        """
        try:
            found = cls.read(path) if path.exists() else None
        except MeshError as error:
            remedy = "Bring it back with `mesh restore FILE --keys-only`, or move it away."
            raise MeshError(f"The wallet is damaged: {error} {remedy}") from None
        if found and not found.user:
            raise MeshError(f"{path} names no address; move it, and `mesh wallet import` it.")
        return found

    def open(self, passphrase: SecretStr) -> Wallet:
        """Decrypt the wallet, which by design takes about a second."""
        try:
            key = accounts().decrypt(self._document, passphrase.get_secret_value())
            wallet = Wallet(accounts().from_key(key))
        except (ValueError, TypeError, LookupError, NotImplementedError):
            raise MeshError(f"That passphrase does not open {self.path}.") from None
        if self.user not in ("", wallet.user):
            raise MeshError(f"{self.path} holds the key of another address than it names.")
        return wallet


def owner_of(path: Path) -> str | None:
    """Return the user whose key a home's wallet holds. None if it is missing or damaged."""
    with suppress(MeshError):
        return found.user if (found := Keystore.find(path)) else None
    return None


def in_the_way(path: Path) -> MeshError:
    return MeshError(f"This home has a wallet already, {path}, and it is never written over.")


def read_passphrase(path: Path) -> SecretStr:
    if not path.is_file():
        # It is not quoted, in case the passphrase itself was given in its place.
        raise MeshError("COLLIDER_PASSPHRASE_FILE must name a file that holds the passphrase.")
    return SecretStr(read_text(path, _MOST_BYTES).rstrip("\r\n"))


class WalletLoader:
    """Opens a home's wallet once, with a passphrase that was typed or is in a file."""

    def __init__(
        self, path: Path, passphrase_file: Path | None, typed: SecretStr | None, domain: str | None
    ) -> None:
        """With an outside network's `domain`, no other home can then play the wallet there."""
        self._path = path
        self._domain = domain
        self._passphrase_file = passphrase_file
        self._typed = typed
        self._wallet: Wallet | None = None
        self._refused: tuple[Keystore, SecretStr, str] | None = None

    def user(self) -> str | None:
        found = self._wallet or Keystore.find(self._path)
        return found.user if found else None

    def open(self) -> Wallet:
        if self._wallet:
            return self._wallet
        if not (keystore := Keystore.find(self._path)):
            raise MeshError(NO_WALLET)
        passphrase = self._passphrase()
        # The planner asks again every few seconds, and each try takes a second and 256 MB.
        if self._refused and self._refused[:2] == (keystore, passphrase):
            raise MeshError(self._refused[2])
        if self._domain:
            hold_for_play(self._domain, keystore.user, self._path)
        try:
            self._wallet = keystore.open(passphrase)
        except MeshError as error:
            self._refused = keystore, passphrase, str(error)
            raise
        return self._wallet

    def _passphrase(self) -> SecretStr:
        if self._passphrase_file:
            return read_passphrase(self._passphrase_file)
        if self._typed is None:
            raise MeshError(
                "The wallet is locked; start the mesh from a terminal, which asks for the "
                "passphrase, or set COLLIDER_PASSPHRASE_FILE."
            )
        return self._typed
