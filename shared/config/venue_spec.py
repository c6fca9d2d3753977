"""What a venue's package declares about itself. Every command loads this, so it stays light."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class VenueSpec:
    title: str
    sites: tuple[str, ...]
    """The hosts of its links."""
    example_id: str
    settings: type
    """A plain class whose fields, with their defaults, become fields of `Settings`."""
    key_setting: str | None = None
    """The setting without which it cannot be listed."""
    harmless_settings: tuple[str, ...] = ()
    """The settings that a folder may set before it is trusted."""
    play_money: bool | Callable[[Any], bool] = False
    """Whether it trades in play money, or a function of the settings that says so."""

    bare_id: str | None = None
    """A pattern for the ids that can be typed without the venue's name."""
    has_prefix: bool = True
    """Whether its markets are stored as `NAME:ID`. If not, `bare_id` must match every id."""
    reads_in_batches: bool = False
    """Whether one request can quote many of its markets."""
    is_pool: bool = False
    """Whether winners share a pool, so that a share has no fixed payout and cannot be a holding."""
    takes_results_back: bool = False
    """Whether a market that has paid can open again, and cancelling one undoes its sales."""
    quotes_lag: bool = False
    """Whether the quotes that it lists can be older than its order books."""
    needs_redeeming: bool = False
    """Whether winnings wait in the account until their holder redeems them."""

    account: str | None = None
    """What names a trader's account there, if anybody may read what it holds."""
    other_sites: tuple[str, ...] = ()
    """More hosts that show its prices. Research reads neither these nor `sites`."""
    counter_site: str | None = None
    """The host of a counter that settles markets. Its package's `counter.py` has `read_count`."""
    name_in_news: str | None = None
    """The words that mark a story as about its prices, if its title is too common a word."""

    def is_play_money(self, settings: object) -> bool:
        return self.play_money(settings) if callable(self.play_money) else self.play_money

    def lacks_key(self, settings: object) -> bool:
        return self.key_setting is not None and not getattr(settings, self.key_setting.lower())
