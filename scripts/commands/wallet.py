"""`mesh wallet`."""

from collections.abc import Awaitable, Callable
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import typer
from pydantic import SecretStr

from mesh import loop
from mesh.errors import MeshError
from scripts.runtime.passphrase import ask_secret
from scripts.runtime.session import prepare
from scripts.views.funds import TerminalOwner, show_balance
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, print_json, say
from shared.collider.rc1.ethereum import address_of, require_extra
from shared.collider.rc1.wallet import NO_WALLET, Keystore, Wallet, in_the_way, read_passphrase
from shared.collider.rc1.wallet_lock import held_for_funds
from shared.config.home import Home
from shared.config.json_toml import read_text
from shared.config.settings import Settings
from shared.services.funds import deposit, withdrawal
from shared.services.funds.account import Account, Owner, open_account
from shared.services.funds.balance import Balance, read_balance

app = new_app(
    help="Make, fund and empty the wallet that plays on Collider RC1.", no_args_is_help=True
)

_SHORTEST_PASSPHRASE = 12
_WAIT_S = 900
_Amount = Annotated[str | None, typer.Argument(help="A number of tokens. Left out, all of them.")]
_Asset = Annotated[str | None, typer.Option(help="CLC, the default; or USDC, LINK, EURC or WAVAX.")]
_Yes = Annotated[bool, typer.Option("--yes", help="Sign without asking.")]
_Wait = Annotated[
    int, typer.Option("--wait", metavar="SECONDS", min=0, help="How long to wait for each step.")
]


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
    """Print the wallet's address."""
    if not (keystore := Keystore.find(Home.find(home_folder).wallet)):
        raise MeshError(NO_WALLET)
    if as_json:
        print_json({"address": address_of(keystore.user), "user": keystore.user})
    else:
        say(address_of(keystore.user))


@app.command(epilog="Example: mesh wallet balance")
def balance(as_json: JsonOption = False, home_folder: HomeOption = None) -> None:
    """Show the wallet's tokens, its balance in the game, and its gas."""

    async def read() -> Balance:
        async with open_account(*open_home(home_folder)) as account:
            return await read_balance(account)

    (print_json if as_json else show_balance)(loop.run(read()))


@app.command(epilog="Example: mesh wallet fund")
def fund(
    amount: _Amount = None,
    asset: _Asset = None,
    yes: _Yes = False,
    wait_s: _Wait = _WAIT_S,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Claim test tokens from the faucet, and deposit them in the game."""
    transfer = partial(deposit.fund, symbol=asset, tokens=amount)
    (print_json if as_json else show_balance)(_move(transfer, home_folder, yes, wait_s))


@app.command(epilog="Example: mesh wallet withdraw 250")
def withdraw(
    amount: _Amount = None,
    asset: _Asset = None,
    cancel: Annotated[
        bool, typer.Option("--cancel", help="Cancel the withdrawal that is not yet paid.")
    ] = False,
    yes: _Yes = False,
    wait_s: _Wait = _WAIT_S,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Take tokens out of the game, back to the wallet."""
    if cancel and (amount or asset):
        raise typer.BadParameter("--cancel takes no amount or asset.")
    request = partial(withdrawal.withdraw, symbol=asset, tokens=amount)
    after = _move(withdrawal.cancel_withdrawal if cancel else request, home_folder, yes, wait_s)
    (print_json if as_json else show_balance)(after)


def _move(
    transfer: Callable[[Account, Owner], Awaitable[None]],
    home_folder: Path | None,
    has_agreed: bool,
    wait_s: int,
) -> Balance:
    """Make a transfer, and return the balance after it."""
    home, settings = open_home(home_folder)

    @cache
    def open_wallet() -> Wallet:
        file = settings.passphrase_file(home)
        passphrase = read_passphrase(file) if file else ask_secret("The wallet's passphrase")
        return Keystore.read(home.wallet).open(passphrase)

    async def run() -> Balance:
        async with open_account(home, settings, wait_s) as account:
            with held_for_funds(account.network.domain, account.user):
                await transfer(account, TerminalOwner(open_wallet, has_agreed))
            return await read_balance(account)

    return loop.run(run())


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
