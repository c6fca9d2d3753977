"""`mesh wallet`."""

from pathlib import Path
from typing import Annotated

import typer
from pydantic import SecretStr

from mesh.errors import MeshError
from scripts.runtime.passphrase import ask_secret
from scripts.runtime.supervise import prepare
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, print_json, say
from shared.collider.rc1.ethereum import address_of, require_extra
from shared.collider.rc1.wallet import NO_WALLET, Keystore, Wallet, in_the_way, read_passphrase
from shared.config.home import Home
from shared.config.json_toml import read_text
from shared.config.settings import Settings

app = new_app(
    help="Make or import the wallet that signs throws on Collider RC1.", no_args_is_help=True
)

_SHORTEST_PASSPHRASE = 12


@app.command(epilog="Example: mesh wallet create")
def create(home_folder: HomeOption = None) -> None:
    """Make a new wallet, encrypted with a passphrase."""
    home, settings = _without_a_wallet(home_folder)
    _keep(Wallet.create(), _passphrase(home, settings, is_new=True), home, settings)


@app.command("import", epilog="Example: mesh wallet import keystore.json")
def import_(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="A keystore, or a file with a private key. Left out, the key is asked for."
        ),
    ] = None,
    home_folder: HomeOption = None,
) -> None:
    """Take over a key that you have."""
    home, settings = _without_a_wallet(home_folder)
    if file and not file.is_file():
        # It is not quoted, in case the key itself was given in its place.
        raise MeshError("There is no such file. To type a key in, give no argument.")
    given = SecretStr(read_text(file)) if file else ask_secret("Private key")
    if file and given.get_secret_value().lstrip().startswith("{"):
        keystore, passphrase = Keystore.read(file), _passphrase(home, settings, is_new=False)
        _keep(keystore.open(passphrase), passphrase, home, settings)
    else:
        _keep(Wallet.of_key(given), _passphrase(home, settings, is_new=True), home, settings)


@app.command(epilog="Example: mesh wallet address")
def address(as_json: JsonOption = False, home_folder: HomeOption = None) -> None:
    """Print the wallet's address, to fund on the game's own site."""
    if not (keystore := Keystore.find(Home.find(home_folder).wallet)):
        raise MeshError(NO_WALLET)
    if as_json:
        print_json({"address": address_of(keystore.user), "user": keystore.user})
    else:
        say(address_of(keystore.user))


def _without_a_wallet(home_folder: Path | None) -> tuple[Home, Settings]:
    require_extra()
    home, settings = open_home(home_folder)
    if Keystore.find(home.wallet):
        raise in_the_way(home.wallet)
    return home, settings


def _passphrase(home: Home, settings: Settings, *, is_new: bool) -> SecretStr:
    what = "A passphrase for the wallet" if is_new else "The keystore's passphrase"
    file = settings.passphrase_file(home)
    passphrase = read_passphrase(file) if file else ask_secret(what, twice=is_new)
    if is_new and len(passphrase) < _SHORTEST_PASSPHRASE:
        raise MeshError(f"A passphrase needs at least {_SHORTEST_PASSPHRASE} characters.")
    return passphrase


def _keep(wallet: Wallet, passphrase: SecretStr, home: Home, settings: Settings) -> None:
    prepare(home, settings)  # So that the home can be backed up at once.
    wallet.save(home.wallet, passphrase)
    say(f"The wallet's address is {address_of(wallet.user)}")
    say(f"It is in {home.wallet}. Run `mesh backup`, and keep the passphrase: it cannot be reset.")
