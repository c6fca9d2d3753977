"""Finding out which release a node runs."""

from pydantic import SecretStr

from shared.collider.chain import Chain, parse
from shared.collider.play_mode import PlayMode
from shared.collider.rc1.network import AuthContext
from shared.collider.rc1.wallet import WalletLoader
from shared.collider.release import Beta, Release
from shared.collider.signed_release import Rc1


class Connection:
    def __init__(
        self, chain: Chain, mode: PlayMode, address: str, passphrase: SecretStr | None = None
    ) -> None:
        """Keep the settings' `address`, which the wallet's replaces on RC1."""
        self._chain = chain
        self._mode = mode
        self._address = address
        domain = mode.network.domain if mode.rpc else None
        self._loader = WalletLoader(mode.wallet_file, mode.passphrase_file, passphrase, domain)
        self._release: Release | None = None

    async def release(self) -> Release:
        """Return the node's release.

        The node is asked until it has answered, since it may be down when the planner starts.
        """
        if self._release is None:
            reply = await self._chain.read_if_served("getAuthContext")
            if reply is None:
                self._release = Beta(self._chain, self._address)
            else:
                context = parse(AuthContext, reply, "getAuthContext")
                self._release = Rc1(self._chain, self._mode, self._address, self._loader, context)
        return self._release

    async def user(self) -> str:
        return (await self.release()).user
