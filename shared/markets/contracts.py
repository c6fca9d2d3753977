"""Yes-or-No contracts as the outcomes of one event."""

from collections.abc import Mapping, Sequence
from typing import Any

from mesh.text import one_line
from shared.markets.endings import market_state
from shared.markets.ladders import Strike, ladders_in
from shared.markets.market import Market, Outcome
from shared.markets.rules import split_rules
from shared.markets.sides import distinct_names


def event_of(
    contracts: Sequence[Market],
    labels: Mapping[str, str],
    strikes: Mapping[str, Strike] = {},
    **fields: Any,
) -> Market:
    """Join contracts that can happen together, with each one's first side as an outcome.

    `labels` and `strikes` are by contract id.
    """
    names = distinct_names({each.id: _label(each, labels[each.id]) for each in contracts})
    live = [each for each in contracts if each.status == "open"]
    shown = live or contracts
    rules, owns = split_rules([each.rules for each in shown])
    own_rules = {each.id: own for each, own in zip(shown, owns, strict=True)}
    outcomes = {
        each.id: each.outcomes[0].model_copy(
            update={
                "name": names[each.id],
                "contract": each.ref,
                "question": each.question,
                "rules": own_rules.get(each.id, ""),
                "opened_at": each.opened_at,
                "closes_at": each.closes_at,
            }
        )
        for each in contracts
    }
    trading = [each.status == "open" for each in contracts]
    state = market_state([*outcomes.values()], trading, exclusive=False)
    ends = [each.closes_at for each in shown]
    closings = filter(None, (each.closed_at for each in contracts))
    fee_rates = [each.fee_rate for each in shown if each.fee_rate is not None]
    return Market(
        venue=contracts[0].venue,
        rules=rules,
        outcomes=state.outcomes,
        left_out=state.left_out,
        exclusive=False,
        exhaustive=False,
        ladders=ladders_in(
            [outcomes[each.id] for each in live], {names[id]: each for id, each in strikes.items()}
        ),
        status=state.status,
        resolution=state.resolution,
        opened_at=min(filter(None, (each.opened_at for each in shown)), default=None),
        starts_at=min(filter(None, (each.starts_at for each in shown)), default=None),
        game=shown[0].game,
        closes_at=max(filter(None, ends)) if all(ends) else None,
        closed_at=None if live else max(closings, default=None),
        fee_rate=max(fee_rates, default=None),
        fee_exponent=shown[0].fee_exponent,
        **fields,
    )


def rejoined(event: Market, contracts: Mapping[str, Market]) -> Market:
    """Return an event as these later readings of its contracts leave it, for settling only.

    One that is not among them has no price, and keeps only a payout that was its own.
    """
    known = {each.contract or "": each for each in (*event.outcomes, *event.left_out)}
    names = distinct_names({ref: each.name for ref, each in known.items()})

    def outcome(ref: str) -> Outcome:
        if read := contracts.get(ref):
            return read.outcomes[0].model_copy(update={"name": names[ref], "contract": ref})
        # Once an event has ended, a loss may only have followed from another's win.
        payout = None if event.has_ended else known[ref].payout
        return Outcome(
            name=names[ref], contract=ref, books=known[ref].books, payout=payout, halt="closed"
        )

    trading = [ref in contracts and contracts[ref].status == "open" for ref in known]
    state = market_state([*map(outcome, known)], trading, exclusive=event.exclusive)
    winners = [each for each in contracts.values() if each.resolution == each.outcomes[0].name]
    deciding = winners if event.exclusive and winners else contracts.values()
    closed_at = max(filter(None, (each.closed_at for each in deciding)), default=None)
    fields = vars(state) | {"closed_at": None if state.status == "open" else closed_at}
    return Market.model_validate(dict(event) | fields)


def _label(contract: Market, label: str) -> str:
    """Return a contract's label, followed by its side if that is not Yes, such as Over."""
    side, label = contract.outcomes[0].name, label or contract.question
    return label if side.casefold() == "yes" else f"{one_line(label, 100)}: {side}"
