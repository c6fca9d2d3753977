"""Delphi: parimutuel pools on the Gensyn chain. Its testnet's dollars come from a faucet."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from shared.config.values import Key, Url
from shared.config.venue_spec import VenueSpec

KEY_SETTING = "DELPHI_API_ACCESS_KEY"
_Network = Annotated[Literal["mainnet", "testnet"], BeforeValidator(lambda text: str(text).lower())]


class DelphiSettings:
    delphi_network: _Network = "mainnet"
    """Or `testnet`."""
    delphi_api_access_key: Key | None = None
    """Needed to read Delphi."""
    delphi_api_base_url: Url | None = None
    """Delphi's API, price contract or node, in place of the network's."""
    delphi_gateway_contract: str | None = Field(None, pattern=r"^0x[0-9a-fA-F]{40}$")
    """Delphi's API, price contract or node, in place of the network's."""
    gensyn_rpc_url: Url | None = None
    """Delphi's API, price contract or node, in place of the network's."""


SPEC = VenueSpec(
    title="Delphi",
    sites=("app.delphi.fyi", "testnet.delphi.fyi"),
    example_id="0xc81b47c859a8b8290c3931d46562b547d283d3f4",
    settings=DelphiSettings,
    key_setting=KEY_SETTING,
    harmless_settings=("delphi_network",),
    play_money=lambda settings: settings.delphi_network != "mainnet",
    bare_id=r"0[xX]\S*",
    has_prefix=False,
    is_pool=True,
    other_sites=("delphi.fyi",),
    name_in_news="Delphi market",
)
