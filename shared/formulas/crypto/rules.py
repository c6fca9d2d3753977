"""What a crypto market's rules ask: which coin, by whose price, when, and at what levels."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil import parser
from dateutil.relativedelta import relativedelta

from shared.duel.terms import Brief
from shared.formulas import rule_sentences
from shared.formulas.crypto.model import Touch
from shared.formulas.formula import Declined, Span
from shared.formulas.rule_sentences import (
    DAY,
    NUMBER,
    day_of,
    full_match,
    is_binary,
    only_match,
    plain,
)
from shared.markets.dates import MONTH

BINANCE, CF_BENCHMARKS, CHAINLINK = "Binance", "CF Benchmarks", "Chainlink"
_COINS = {
    "BTC": r"(?i:bitcoin(?! cash))|BTC",
    "ETH": r"(?i:ethereum(?! classic))|ETH",
    "SOL": r"(?i:solana)|SOL",
    "XRP": r"XRP|Ripple",
    "BNB": r"BNB",
    "DOGE": r"(?i:dogecoin)|DOGE(?= price| Up)",
}
_ABOUT_A_PRICE = re.compile(
    r"\$\s?\d|\dk\b|\b(price|above|below|up or down|all[- ]time high)\b", re.IGNORECASE
)
_NEW_YORK = ZoneInfo("America/New_York")
_MINUTE, _HOUR, _DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)

_PAIR = r"(?:\w+ \()?(?P<coin>[a-z]+)/?USDT\)?"
_CANDLE = rf"Binance 1[ -]minute candle for {_PAIR}"
_NOON = r"12:00 in the ET timezone \(noon\)"
_TITLED = "specified in the title"
_DOLLARS = rf"(?=\$){NUMBER}(?!\w|[.,]\d| (?:thousand|[mb]illion|[kmb])\b)"
_CLOCK = r"\d\d?(?::\d\d)? ?[AP]M"
Match = re.Match[str]


@dataclass(frozen=True)
class Terms:
    coin: str
    source: str
    ends_at: datetime
    contracts: Mapping[str, Span | Touch]
    """What each outcome needs in order to pay. A binary market has only its first."""
    compared_with: datetime | None = None
    """When an up-or-down market starts. Its span is in multiples of the price then."""
    opens_at: datetime | None = None
    """When a touch starts to count. None if that is whenever the market was created."""

    @property
    def touches(self) -> dict[str, Touch]:
        return {name: each for name, each in self.contracts.items() if isinstance(each, Touch)}


def coin_in(question: str) -> str | None:
    """Return the coin whose price the title is about, if there is just one."""
    named = [coin for coin, name in _COINS.items() if re.search(rf"\b({name})\b", question)]
    return named[0] if len(named) == 1 and _ABOUT_A_PRICE.search(question) else None


def read(brief: Brief) -> Terms:
    form, sentences = rule_sentences.deciding_sentences(brief.rules, _FORMS)
    rule = rule_sentences.common_rule(sentences, but=None if is_binary(brief) else "level")
    terms = _FORMS[form](rule, brief)
    if terms.coin != coin_in(brief.question):
        raise Declined("The title and the rules do not name the same coin.")
    begins_at = terms.compared_with or terms.opens_at
    if begins_at and begins_at >= terms.ends_at:
        raise Declined("The rules end it before it begins.")
    rule_sentences.require_near_the_close(terms.ends_at.date(), brief)
    return terms


def _above_at_noon(rule: Match, brief: Brief) -> Terms:
    return _on_binance(rule, _noon_in_title(rule, brief), _above(brief))


def _range_at_noon(rule: Match, brief: Brief) -> Terms:
    return _on_binance(rule, _noon_in_title(rule, brief), rule_sentences.spans(brief))


def _above_on_the_hour(rule: Match, brief: Brief) -> Terms:
    return _on_binance(rule, _hour_in_title(brief), _above(brief))


def _up_in_an_hour(rule: Match, brief: Brief) -> Terms:
    start = _hour_in_title(brief)
    return Terms(rule["coin"].upper(), BINANCE, start + _HOUR, _up(brief), start)


def _up_in_a_day(rule: Match, brief: Brief) -> Terms:
    first, last = (_noon(rule, day_of(rule[name], brief)) for name in ("first", "last"))
    return Terms(rule["coin"].upper(), BINANCE, last, _up(brief), first)


def _up_on_chainlink(_: Match, brief: Brief) -> Terms:
    stream = re.search(r"Chainlink, specifically the (\w+)/USD data stream", brief.rules)
    if stream is None:
        raise Declined("The rules name no price feed that the formula knows.")
    title = only_match(
        rf"({DAY}), ({_CLOCK})-({_CLOCK}) ET", plain(brief.question), "range of times"
    )
    day = day_of(title[1], brief)
    start, end = _at(day, title[2]), _at(day, title[3])
    end = end if end > start else _at(day + _DAY, title[3])
    return Terms(stream[1], CHAINLINK, end, _up(brief), start)


def _index_at(rule: Match, brief: Brief) -> Terms:
    spans = rule_sentences.spans(brief, rule["level"])
    return Terms(_coin_of_index(rule), CF_BENCHMARKS, _stated(rule, "", brief), spans)


def _index_up(rule: Match, brief: Brief) -> Terms:
    if rule["coin"] != rule["again"]:
        raise Declined("The rules compare two different indexes.")
    end, start = _stated(rule, "", brief), _stated(rule, "first_", brief)
    return Terms(_coin_of_index(rule), CF_BENCHMARKS, end, _up(brief), start)


def _touch(rule: Match, brief: Brief) -> Terms:
    opens_at, ends_at = _window(rule["during"] or rule["by"] or "", brief)
    rises = {"high": True, "low": False}.get(rule["side"].lower())
    way = rule["way"] or rule["stated_way"]
    if way and rises != (way.lower() in ("greater", "higher")):
        raise Declined("The rules do not say plainly which way the price must go.")
    touches = {}
    if is_binary(brief) and rises is not None:
        level = rule["level"] or only_match(_DOLLARS, brief.question, "price")[0]
        touches[brief.outcomes[0]] = Touch(_price(level), rises)
    else:
        for name in brief.outcomes:
            if not (rung := full_match(rf"([↑↓]) ?({NUMBER})", name)):
                raise Declined(f'"{name}" does not say which way the price must go.')
            touches[name] = Touch(_price(rung[2]), rung[1] == "↑")
    return Terms(rule["coin"].upper(), BINANCE, ends_at, touches, opens_at=opens_at)


def _window(written: str, brief: Brief) -> tuple[datetime | None, datetime]:
    title = plain(brief.question)
    moment = rf"({DAY}),? (\d\d:\d\d)"
    if found := full_match(rf"between {moment} and {moment} in the ET timezone", written):
        start, end = (_at(day_of(found[n], brief), found[n + 1]) for n in (1, 3))
        return start, end + _MINUTE
    if found := full_match(rf"between the creation of this market and {moment} ET", written):
        return None, _at(day_of(found[1], brief), found[2]) + _MINUTE
    all_days = r"\(from (?:00|12):00 AM ET on the first da(?:y|te) to 11:59 PM ET on the last\)"
    created = r"(?:by|from the creation of this market (?:until|through)) 11:59 ?PM ET on"
    if full_match(rf"during the month {_TITLED} {all_days}", written):
        first, after = _month_in(title, brief)
        return _at(first), _at(after)
    if full_match(rf"{created} the last day of the month {_TITLED}", written):
        return None, _at(_month_in(title, brief)[1])
    if full_match(rf"{created} the last day of the year {_TITLED}", written):
        year = only_match(r"\b(?:in|by December 31,) (20\d\d)\b", title, "year")[1]
        return None, _at(date(int(year) + 1, 1, 1))
    if full_match(rf"during the date range {_TITLED} {all_days}", written):
        days = only_match(rf"({MONTH}) (\d\d?) ?- ?({MONTH} )?(\d\d?)\b", title, "range of dates")
        last = f"{days[3] or days[1]} {days[4]}"
        return _at(day_of(f"{days[1]} {days[2]}", brief)), _at(day_of(last, brief) + _DAY)
    if full_match(rf"on the date {_TITLED}, between 12:00 AM ET and 11:59 PM ET", written):
        return _at(_day_in_title(brief)), _at(_day_in_title(brief) + _DAY)
    if full_match(rf"{created} the date {_TITLED}", written):
        return None, _at(_day_in_title(brief) + _DAY)
    raise Declined("The rules do not say plainly when a touch counts.")


def _month_in(title: str, brief: Brief) -> tuple[date, date]:
    month = only_match(rf"\bin ({MONTH})( \d{{4}})?\b", title, "month")
    first = day_of(f"{month[1]} 1{month[2] or ''}", brief)
    return first, first + relativedelta(months=1)


def _on_binance(rule: Match, ends_at: datetime, contracts: Mapping[str, Span | Touch]) -> Terms:
    return Terms(rule["coin"].upper(), BINANCE, ends_at, contracts)


def _above(brief: Brief) -> dict[str, Span]:
    """Return each outcome's span above its level. A ladder's outcomes fill its title's blank."""
    if is_binary(brief):
        level = only_match(rf"above ({NUMBER}) on ", brief.question, "price")[1]
        return {brief.outcomes[0]: Span(low=_price(level))}
    return {name: Span(low=_price(name)) for name in brief.outcomes}


def _up(brief: Brief) -> dict[str, Span]:
    if not (is_binary(brief) or is_binary(brief, "up", "down")):
        raise Declined("The outcomes are not Up and Down.")
    return {brief.outcomes[0]: Span(low=1)}


def _price(written: str) -> float:
    if not full_match(NUMBER, written) or rule_sentences.number(written) <= 0:
        raise Declined(f'"{written}" is not a price.')
    return rule_sentences.number(written)


def _coin_of_index(rule: Match) -> str:
    return {"B": "BTC", "E": "ETH"}.get(rule["coin"], rule["coin"])


def _day_in_title(brief: Brief) -> date:
    return day_of(only_match(rf"\b(?:on|by) ({DAY})\b", plain(brief.question), "date")[1], brief)


def _hour_in_title(brief: Brief) -> datetime:
    title = only_match(rf"({DAY}), ({_CLOCK}) ET", plain(brief.question), "date and time")
    return _at(day_of(title[1], brief), title[2])


def _noon_in_title(rule: Match, brief: Brief) -> datetime:
    return _noon(rule, _day_in_title(brief))


def _noon(rule: Match, day: date) -> datetime:
    """Return when the noon candle closes. Binance names a candle for its opening minute."""
    return _at(day, "12:00" if rule["closing"] else "12:01")


def _stated(rule: Match, prefix: str, brief: Brief) -> datetime:
    moment = _at(day_of(rule[f"{prefix}day"], brief), rule[f"{prefix}clock"])
    if rule[f"{prefix}zone"].upper() not in ("ET", moment.astimezone(_NEW_YORK).tzname()):
        raise Declined("The rules name a time zone that New York does not keep on that day.")
    return moment


def _at(day: date, clock: str = "00:00") -> datetime:
    try:
        moment = parser.parse(clock, default=datetime.combine(day, time(), _NEW_YORK))
    except ValueError:
        raise Declined(f'"{clock}" is not a time.') from None
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise Declined(f"The clocks change on {day}, so {clock} could mean two times.")
    return moment.astimezone(UTC)


def _index(group: str) -> str:
    return (
        r"(?:the simple average of the (?:sixty|60) seconds|a (?:sixty|60) second average) of "
        rf"CF Benchmarks' (?:[\w -]{{1,40}} \()?(?P<{group}>B|E|[a-z]+(?=USD))(?:USD)?_?RTI\)?"
    )


_FORMS: dict[str, Callable[[Match, Brief], Terms]] = {
    rf"This market will resolve to Yes if the {_CANDLE} (?P<closing>closing at )?{_NOON} "
    rf"on the date {_TITLED} has a final Close price higher than the price {_TITLED}": (
        _above_at_noon
    ),
    rf"This market will resolve according to the final Close price of the {_CANDLE} "
    rf"(?P<closing>closing at )?{_NOON} on the date {_TITLED}": _range_at_noon,
    rf"This market will resolve to Yes if the Close price for the {_PAIR} 1 hour candle that "
    rf"ends on the time and date {_TITLED} is higher than the price {_TITLED}": _above_on_the_hour,
    r"This market will resolve to Up if the close price is greater than or equal to the open "
    rf"price for the {_PAIR} 1 hour candle that begins on the time and date {_TITLED}": (
        _up_in_an_hour
    ),
    rf"This market will resolve to Up if the Close price for the {_CANDLE} (?P<closing>)"
    rf"(?P<first>{DAY}) {_NOON} is lower than the final Close price for the "
    rf"(?P<last>{DAY}) 12:00 ET candle": _up_in_a_day,
    rf"This market will resolve to Up if the Close price for the {_CANDLE} (?P<closing>closing at) "
    rf"{_NOON} on (?P<first>{DAY}) is lower than the final Close price for the candle closing at "
    rf"12:00 ET on (?P<last>{DAY})": _up_in_a_day,
    rf"This market will resolve to Up if the \w+ price at the end of the time range {_TITLED} "
    r"is greater than or equal to the price at the beginning of that range": _up_on_chainlink,
    rf"This market will (?:immediately )?resolve to Yes if any {_CANDLE} "
    r"(?:(?P<during>.{1,200}?),? )?"
    r"has a final (?P<side>High|Low|High or Low) price "
    rf"(?:of (?P<level>{NUMBER}) or (?P<stated_way>higher|lower)|equal to or "
    rf"(?:(?P<way>greater|lower|less) than|beyond \([^)]{{1,80}}\)) the price {_TITLED})"
    r"(?: (?P<by>by .{1,80}))?": _touch,
    rf"If {_index('coin')} before (?P<clock>{_CLOCK}) (?P<zone>E[SD]?T) is "
    rf"(?P<level>(?:above|below|between) [-\d.,$ ]{{1,40}}) at (?P=clock) (?P=zone) "
    rf"on (?P<day>{DAY}), then the market resolves to Yes": _index_at,
    rf"If {_index('coin')} before (?P<clock>{_CLOCK}) (?P<zone>E[SD]?T) on (?P<day>{DAY}) "
    rf"is at least {_index('again')} before (?P<first_clock>{_CLOCK}) "
    rf"(?P<first_zone>E[SD]?T) on (?P<first_day>{DAY}), then the market resolves to Yes": _index_up,
}
