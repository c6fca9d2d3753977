"""The answer to a forecast from outside: what was recorded, and what its own number implies."""

from decimal import Decimal

from pydantic import BaseModel

from shared.clock import Moment
from shared.config.settings import Settings
from shared.config.venues import VENUES, venue_of
from shared.duel.forecaster import ME
from shared.markets.costs import break_even_price
from shared.markets.positions import side_name
from shared.money import Amount, Share, in_cents
from shared.protocol.record import Forecast, QuotedOutcome
from shared.record.forecaster_trust import bar_on_record
from shared.scoring.trust import Bar
from shared.store import outside_forecasts
from shared.store.database import Transaction

CAUTION = (
    "These figures rest on your own number. They are only as good as it is, and are not advice."
)


class OutcomeReceipt(BaseModel):
    outcome: str
    probability: float
    price: float | None
    side: str
    """The side that the probability favours at that price. The figures below are of that side."""
    cost: Amount | None
    """What a share that pays $1 costs, after fees. Null if it cannot be bought."""
    break_even_price: Share | None
    """The highest quoted price, before fees, at which the number given expects no loss."""
    kelly_share: float
    """The share of a bankroll that would grow it fastest, if the number given is right."""
    is_scored: bool
    sentence: str


class ForecastReceipt(BaseModel):
    forecast_id: str
    seq: int
    """Its entry's number on the record."""
    is_new: bool
    """False if an earlier request with this `client_id` recorded it."""
    forecaster: str
    market_id: str
    question: str
    made_at: Moment
    outcomes: list[OutcomeReceipt]
    caution: str = CAUTION
    bar: Bar | None
    """What it takes for this forecaster to be proven. Null until it has made a bet."""
    proof: str
    """What this forecast does toward that, in words."""


async def receipt_of(
    tx: Transaction, settings: Settings, seq: int, forecast: Forecast, *, is_new: bool
) -> ForecastReceipt:
    id, names = forecast.forecaster.id, await outside_forecasts.names_that_bet(tx)
    repeated = await outside_forecasts.repeated_outcomes(tx, seq)
    bar = (await bar_on_record(tx, settings)).for_forecaster(id, names) if id in names else None
    return ForecastReceipt(
        forecast_id=forecast.id,
        seq=seq,
        is_new=is_new,
        forecaster=id,
        market_id=forecast.market_id,
        question=forecast.question,
        made_at=forecast.made_at,
        outcomes=[
            _outcome(forecast, each, is_repeat=each.name.casefold() in repeated)
            for each in forecast.outcomes
        ],
        bar=bar,
        proof=_proof(forecast, bar),
    )


def _outcome(forecast: Forecast, quote: QuotedOutcome, *, is_repeat: bool) -> OutcomeReceipt:
    chance = forecast.chances_of(quote.name)[forecast.final]
    backs = quote.price is None or chance >= quote.price
    belief = Decimal(str(chance)) if backs else 1 - Decimal(str(chance))
    offer = quote.cost_to_back if backs else quote.cost_to_oppose
    cost = None if offer is None or quote.untradable else Decimal(str(offer))
    is_no = not backs and quote.name.casefold() == "yes"
    found = OutcomeReceipt(
        outcome=quote.name,
        probability=chance,
        price=quote.price,
        side="No" if is_no else side_name(quote.name, backs),
        cost=cost,
        break_even_price=_break_even(forecast, belief),
        kelly_share=round((belief - cost) / (1 - cost), 6) if cost and belief > cost else 0,
        is_scored=not (is_repeat or quote.untradable),
        sentence="",
    )
    price = "" if quote.price is None else f", and the price is {_percent(quote.price)}"
    said = [f"You give {quote.name} {_percent(chance)}{price}."]
    if quote.untradable:
        said.insert(0, f"Not scored, since the market cannot be traded: {quote.untradable}.")
    else:
        said.append(_trade_in_words(found))
        if is_repeat:
            said.insert(0, "Not scored: you have forecast this before, and only the first counts.")
    found.sentence = " ".join(said)
    return found


def _break_even(forecast: Forecast, belief: Decimal) -> Decimal | None:
    terms, venue = forecast.submission, venue_of(forecast.market_id)
    if terms is None or terms.fee_rate is None or venue is None:
        return None
    is_pool = VENUES[venue].is_pool
    return break_even_price(belief, terms.fee_rate, terms.fee_exponent, is_pool=is_pool)


def _trade_in_words(found: OutcomeReceipt) -> str:
    if found.cost is None:
        return f"There is no offer to buy {found.side} at."
    said = f"Buying {found.side} costs {in_cents(found.cost)} after fees."
    if found.break_even_price is not None:
        limit = f"a quoted {in_cents(found.break_even_price)}"
        said += f" On your number, {found.side} is worth buying below {limit}."
    return said if found.kelly_share else f"{said} That leaves no edge."


def _proof(forecast: Forecast, bar: Bar | None) -> str:
    if not forecast.is_for_real_money:
        return "This market is in play money, so it does not count toward being proven."
    ends = [each.ends_at for each in forecast.outcomes if not each.untradable]
    if ends and not any(ends):
        return "This market has no credible end date, so it does not count toward being proven."
    if bar is None or not ends:
        return "Only a forecast of a market that can be traded counts toward being proven."
    goal = f"{bar.goal}, over {bar.markets} events or more"
    whose = "your" if forecast.forecaster.models == (ME,) else f"{forecast.forecaster.models[0]}'s"
    return f"To be proven, bets on {whose} forecasts must turn $1 into {goal}."


def _percent(share: float) -> str:
    return f"{round(100 * share, 2):g}%"
