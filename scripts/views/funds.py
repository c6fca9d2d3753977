"""A wallet's funds in the terminal: its balances, and asking its owner before it signs."""

import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from textwrap import indent

from mesh.errors import MeshError
from scripts.views.terminal import err, out, say, table
from shared.collider.rc1.evm import GAS_FAUCET, in_avax
from shared.collider.rc1.intents import in_tokens
from shared.collider.rc1.wallet import Wallet
from shared.services.funds.balance import Balance


@dataclass(frozen=True)
class TerminalOwner:
    open_wallet: Callable[[], Wallet]
    has_agreed: bool

    def tell(self, news: str) -> None:
        say(news, console=err)

    def approve(self, purpose: str, to_sign: list[str]) -> Wallet:
        say(purpose, "bold", err)
        for each in to_sign:
            say(indent(each, "  "), console=err)
        # The event loop would hold Ctrl-C back until the question had been answered.
        of_the_loop = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            if not (self.has_agreed or _agrees()):
                raise MeshError("That was not signed. To sign it, answer y, or add --yes.")
            return self.open_wallet()
        finally:
            signal.signal(signal.SIGINT, of_the_loop)


def _agrees() -> bool:
    err.print("Sign? [y/N] ", end="")
    return sys.stdin.readline(100).strip().lower() in ("y", "yes")


def show_balance(balance: Balance) -> None:
    say(f"{balance.address} has {in_avax(int(balance.gas_wei))} for gas.")
    rows = [
        [
            each.symbol,
            *(
                in_tokens(int(amount), each.decimals)
                for amount in (each.in_wallet, each.in_game, each.arriving, each.leaving)
            ),
        ]
        for each in balance.assets
    ]
    out.print(table(("Asset", "In the wallet", "In the game", "Arriving", "Leaving"), rows))
    if not int(balance.gas_wei):
        say(f"`mesh wallet fund` claims gas with the faucet's grant; more is at {GAS_FAUCET}.")
    for command in balance.unfinished:
        say(f"`mesh wallet {command}` is unfinished; run it again to go on.", "yellow")
