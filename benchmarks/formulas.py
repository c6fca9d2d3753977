"""How well the formulas are calibrated on real data, and their scores beside the price.

    python -m benchmarks.formulas CANDLES [--dvol FILE] [--forecastbench FILE]
    python -m benchmarks.formulas --temperature FOLDER

CANDLES is a folder of files such as BTCUSDT.csv, with Binance's columns `open_time` (in
milliseconds), `open`, `high`, `low` and `close`. The DVOL file has `date`, `currency` and `dvol`.
benchmarks/temperature.py says what FOLDER holds.

Each coin and day is forecast at eight levels, from a quarter to two standard deviations either side
of the price. These overlap heavily, so they are far fewer independent trials than their number.
"""

import argparse
import csv
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from benchmarks.temperature import print_temperature
from shared.duel.terms import Brief, Framing
from shared.formulas.crypto import rules
from shared.formulas.crypto.formula import Prices, probabilities
from shared.formulas.crypto.model import MOST_CANDLES, YEAR, Candle, Touch, Walk, realised
from shared.formulas.formula import Declined, Span

_DAY = timedelta(days=1)
_FIRST = datetime(2023, 1, 1, tzinfo=UTC)
"""The formula's constants were chosen on the years before."""
_HORIZONS = (1, 7, 30)
_STRIKES = (0.25, 0.5, 1, 2)
"""Each way from the spot, in the past year's standard deviations over the horizon."""
_BANDS = (0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 1.01)

Implied = dict[tuple[str, date], float]
Result = tuple[float, bool]


def read_candles(path: Path) -> list[Candle]:
    with path.open(encoding="utf-8") as file:
        return [
            Candle(
                datetime.fromtimestamp(int(row["open_time"]) / 1000, UTC),
                *(float(row[name]) for name in Candle._fields[1:]),
            )
            for row in csv.DictReader(file)
        ]


def read_implied(path: Path) -> Implied:
    """By the day after, since a day's figure is known only once it has closed."""
    with path.open(encoding="utf-8") as file:
        return {
            (row["currency"], date.fromisoformat(row["date"]) + _DAY): float(row["dvol"]) / 100
            for row in csv.DictReader(file)
        }


def trials(coin: str, candles: list[Candle], implied: Implied) -> Iterator[tuple[str, Result]]:
    size = candles[1].opens_at - candles[0].opens_at
    for index in range(MOST_CANDLES, len(candles) - max(_HORIZONS)):
        at, spot = candles[index].opens_at, candles[index - 1].close
        if at < _FIRST:
            continue
        dvol = implied.get((coin, at.date())) if size == _DAY else None
        volatility = realised(candles[index - MOST_CANDLES : index], size, dvol)
        for count in _HORIZONS:
            ahead, root = candles[index : index + count], math.sqrt(count * size / YEAR)
            walk = Walk(spot, volatility.over(count * size) * root)
            for strike in (side * each for each in _STRIKES for side in (1, -1)):
                level = spot * math.exp(strike * volatility.usual * root)
                touch = Touch(level, rises=strike > 0)
                yield f"above, {count}", (walk.chance_of(Span(low=level)), ahead[-1].close > level)
                yield f"touch, {count}", (walk.chance_of(touch), any(map(touch.is_in, ahead)))


def print_calibration(coins: dict[str, list[Candle]], implied: Implied) -> None:
    results: dict[str, list[Result]] = defaultdict(list)
    for coin, candles in coins.items():
        for kind, result in trials(coin, candles, implied):
            results[kind].append(result)
    print("Kind, and candles ahead: forecasts, Brier; then said -> happened, by band")
    for kind, found in sorted(results.items()):
        bands = [
            [each for each in found if low <= each[0] < high] for low, high in pairwise(_BANDS)
        ]
        shown = (
            f"{fmean(p for p, _ in band):.1%} -> {fmean(y for _, y in band):.1%}"
            for band in bands
            if len(band) >= 100
        )
        print(f"{kind}: {len(found)}, {_brier(found):.4f}; {', '.join(shown)}")


def print_forecastbench(path: Path, coins: dict[str, list[Candle]], implied: Implied) -> None:
    """Each price was frozen at midnight UTC, so the day before's close is the spot."""
    ours, theirs = [], []
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        brief = _brief(row)
        if not rules.coin_in(brief.question):
            continue
        try:
            terms = rules.read(brief)
        except Declined as reason:
            print(f"declined      {brief.question} {reason}")
            continue
        past = [each for each in coins[terms.coin] if each.opens_at + _DAY <= brief.as_of]
        dvol = implied.get((terms.coin, brief.as_of.date()))
        prices = Prices(brief.as_of, past[-1].close, realised(past[-MOST_CANDLES:], _DAY, dvol))
        chance, price = probabilities(brief, terms, prices)["Yes"], row["freeze_datetime_value"]
        ours.append((chance, bool(row["resolved_to"])))
        theirs.append((float(price), bool(row["resolved_to"])))
        print(f"{chance:.3f} {float(price):.3f} {row['resolved_to']:.0f} {brief.question}")
    print(f"Brier on {len(ours)}: formula {_brier(ours):.4f}, price {_brier(theirs):.4f}")


def _brief(row: dict[str, str]) -> Brief:
    return Brief.model_validate(
        {
            "question": row["question"],
            "rules": row["background"],
            "category": None,
            "outcomes": ["Yes", "No"],
            "exhaustive": True,
            "closes_at": row["market_info_close_datetime"].replace("N/A", "") or None,
            "as_of": row["freeze_datetime"],
            "framing": Framing(mode="binary", bull_index=0, bull_outcome="Yes", bear_outcome="No"),
        }
    )


def _brier(results: list[Result]) -> float:
    return fmean((chance - happened) ** 2 for chance, happened in results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("candles", type=Path, nargs="?")
    parser.add_argument("--temperature", type=Path, metavar="FOLDER")
    parser.add_argument("--dvol", type=Path)
    parser.add_argument("--forecastbench", type=Path, help="its market questions, as JSON Lines")
    options = parser.parse_args()
    if options.temperature:
        print_temperature(options.temperature)
        return
    if not options.candles:
        parser.error("give a folder of candles, or --temperature")
    files = sorted(options.candles.glob("*USDT.csv"))
    coins = {path.stem.removesuffix("USDT"): read_candles(path) for path in files}
    implied = read_implied(options.dvol) if options.dvol else {}
    print_calibration(coins, implied)
    if options.forecastbench:
        print_forecastbench(options.forecastbench, coins, implied)


if __name__ == "__main__":
    main()
