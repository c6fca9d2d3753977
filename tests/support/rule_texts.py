"""The deciding sentences of the venues' standard rules, as they word them."""

from datetime import datetime, timedelta

from shared.clock import now, stamp
from shared.duel.terms import Brief, Framing
from tests.support.venues import gamma_market

OTHERWISE = ' Otherwise, this market will resolve to "No."'
NOON = "12:00 in the ET timezone (noon)"
TITLED = "specified in the title"
ABOVE = (
    f'This market will resolve to "Yes" if the Binance 1 minute candle for BTC/USDT {NOON} on the '
    f'date {TITLED} has a final "Close" price higher than the price {TITLED}.{OTHERWISE}'
)
RANGE = (
    'This market will resolve according to the final "Close" price of the Binance 1 minute candle '
    f"for BTC/USDT closing at {NOON} on the date {TITLED}.{OTHERWISE}\n\nIf the reported value "
    "falls exactly between two brackets, then this market will resolve to the higher range bracket."
)
HOURLY = (
    'This market will resolve to "Up" if the close price is greater than or equal to the open '
    f"price for the BTC/USDT 1 hour candle that begins on the time and date {TITLED}."
)
DAILY = (
    'This market will resolve to "Up" if the "Close" price for the Binance 1 minute candle for '
    f'BTC/USDT closing at {NOON} on Oct 5 \'26 is lower than the final "Close" price for the '
    'candle closing at 12:00 ET on Oct 6 \'26. If the final "Close" price for both of these '
    "candles is exactly equal on Binance, this market will resolve 50-50."
)
ON_THE_DAY = f"on the date {TITLED}, between 12:00 AM ET and 11:59 PM ET"
IN_THE_WEEK = (
    f"during the date range {TITLED} "
    "(from 12:00 AM ET on the first date to 11:59 PM ET on the last)"
)
FROM_CREATION = f"from the creation of this market through 11:59 PM ET on the date {TITLED}"
INDEX = "the simple average of the sixty seconds of CF Benchmarks' "


def touch(window, side="High"):
    return (
        'This market will immediately resolve to "Yes" if any Binance 1-minute candle for Bitcoin '
        f'(BTC/USDT) {window} has a final "{side}" price equal to or '
        f"{'greater' if side == 'High' else 'lower'} than the price {TITLED}.{OTHERWISE}"
    )


def kalshi_price(*levels, index="Bitcoin Real-Time Index (BRTI)", clock="5 PM EDT"):
    return "\n\n".join(
        f"If {INDEX}{index} before {clock} is {level} at {clock} on Oct 6, 2026, "
        "then the market resolves to Yes."
        for level in levels
    )


def station_readings(site="klga", unit="Fahrenheit", extreme="highest", day="6 Oct '26"):
    return (
        f"This market will resolve to the temperature range that contains the {extreme} "
        f"temperature recorded by NOAA at the Airport Station in degrees {unit} on {day}.\n\n"
        f"The readings are at https://www.weather.gov/wrh/timeseries?site={site}\n\n"
        'This market will resolve off of the Hourly Data provided using the "Show Hourly Data" '
        f"button.\n\nThe source measures temperatures to whole degrees {unit} (eg, 21°{unit[0]})."
    )


def routine_readings(place="LaGuardia Airport (KLGA)", unit="Fahrenheit", extreme="highest"):
    """The template of 23 October 2026."""
    converted = "converted using °F = °C \u00d7 9/5 + 32 and " * (unit == "Fahrenheit")
    return (
        f"This market will resolve to the temperature range that contains the {extreme} "
        f"temperature reported at {place} on 6 Oct '26.\n\nThe qualifying value is the {extreme} "
        "temperature reported in the hourly temperature remark of any routine (METAR) observation "
        f"for {place} on that date, in tenths of a degree Celsius as reported. A report whose line "
        "begins with SPECI is a special observation and does not count.\n\nEach market in this "
        f"event states its range in whole degrees {unit}. The qualifying value is {converted}"
        "rounded to the nearest whole degree, with a value ending in exactly half rounded up to "
        f"the next higher whole degree, and that whole {unit} value determines which range "
        "contains it.\n\nAn observation counts if its time stamp, converted to the station's local "
        "time (including any daylight-saving shift in effect), falls on the observation date.\n\n"
        f"https://aviationweather.gov/api/data/metar?ids={place[-5:-1]}&format=raw&hours=30"
    )


def climate_report(*levels, place="New York City (CLINYC)", extreme="maximum"):
    return "\n\n".join(
        f"If the {extreme} temperature recorded at {place} for Oct 6, 2026, is {level}° fahrenheit "
        "according to The Weather Company, then the market resolves to Yes."
        for level in levels
    )


def at(written):
    return datetime.fromisoformat(f"{written}Z")


def brief(question, rules, outcomes=("Yes", "No"), as_of="2026-10-05T16:00", closes_at=None):
    framing = Framing(mode="binary", bull_index=0, bull_outcome=outcomes[0], bear_outcome="No")
    return Brief(
        question=question,
        rules=rules,
        category=None,
        outcomes=list(outcomes),
        exhaustive=True,
        closes_at=closes_at,
        as_of=as_of,
        framing=framing,
    )


def list_bitcoin(gamma, id):
    """A threshold that ends in a week."""
    ends = now() + timedelta(days=7)
    question = f"Will the price of Bitcoin be above $68,000 on {ends:%B} {ends.day}?"
    gamma.markets = [gamma_market(id=id, question=question, description=ABOVE, endDate=stamp(ends))]
    return f"polymarket:{id}"


def list_temperatures(gamma, rules, degrees):
    """A market on tomorrow's high for each of these, which are also their ids."""
    day = now() + timedelta(days=1)
    about = {"description": rules.replace("6 Oct '26", f"{day:%d %b '%y}")}
    about["endDate"] = stamp(day + timedelta(days=1))
    asks = f"Will the highest temperature in NYC be {{}}°F on {day:%B} {day.day}?".format
    gamma.markets = [gamma_market(id=str(n), question=asks(n), **about) for n in degrees]
