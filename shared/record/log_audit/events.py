"""Joining a log's rows into events, by the record's own rule."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from shared.record.log_audit.log import Flags, Log, Places
from shared.scoring.events import NEVER, Call, Events
from shared.scoring.topics import topics_of

_UP_TO_A_DATE = re.compile(r".*?-(\d{4}-\d\d-\d\d|\d\d[A-Z]{3}\w*)(?=-|$)")
"""The part of an id that one event's markets share, as in `nba-bos-nyk-2026-03-04-spread`."""
_TWO_CAPITALISED_WORDS = re.compile(r"\b(?!Will )(?=([A-Z]\w+ [A-Z]\w+))")


def events_in(log: Log, can_earn_trust: Flags) -> tuple[Places, Flags]:
    """Return each row's event, and whether it shares in the event's bet."""
    every, tradable = Events(), Events()
    events, shares = [], []
    for call, can_earn in zip(_calls(log), can_earn_trust.tolist(), strict=True):
        events.append(number := every.place(call)[0])
        shares.append(can_earn and tradable.place(Call(call[0], str(number), (), *call[3:]))[1])
    return np.array(events, np.intp), np.array(shares, bool)


def _calls(log: Log) -> Iterator[Call]:
    """Yield a call for each row, with only what joins it to others."""
    topics = lru_cache(10_000)(topics_of)
    made = np.nan_to_num(log.time, nan=np.fmax.reduce(log.time, initial=0)).tolist()
    # With no end to free it, a topic stays one event.
    ends = np.where(np.isnan(log.ends), NEVER, log.ends).tolist()
    markets = [
        market or (f"{question}\n{ends_at}" if question else where)
        for market, question, ends_at, where in zip(
            log.market, log.question, ends, log.where, strict=True
        )
    ]
    columns = (markets, _venues_events(log, markets, ends), log.outcome, log.question, log.event)
    for market, venues_event, outcome, question, given, made_at, ends_at in zip(
        *columns, made, ends, strict=True
    ):
        contract, event = f"{given}\n{market}\n{outcome}", f"\n{given or venues_event}"
        about = topics(question) if question and not given else ()
        yield Call(contract, event, about, made_at, ends_at, 0, None, None, None, 0)


def _venues_events(log: Log, markets: list[str], ends: list[float]) -> list[str]:
    """Return a name for each row's event at its venue, which a log seldom keeps.

    Markets are joined if their ids agree up to a date, or if they end at one moment and their
    questions hold the same name, as a game's winner, spread and total do.
    """
    parents: dict[str, str] = {}

    def root(name: str) -> str:
        while (parent := parents.get(name, name)) != name:
            parents[name] = parents.get(parent, parent)
            name = parent
        return name

    for row in np.flatnonzero(log.event == "").tolist():
        links = [log.venues_event[row]] if log.venues_event[row] else []
        if dated := _UP_TO_A_DATE.match(log.market[row]):
            links.append(dated[0])
        if ends[row] != NEVER:
            links += (
                f"{n}\n{ends[row]}" for n in _TWO_CAPITALISED_WORDS.findall(log.question[row])
            )
        for link in links:
            parents[root(link)] = root(markets[row])
    return [root(market) for market in markets]
