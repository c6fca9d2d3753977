"""ForecastBench's questions, and four real models' forecasts of 200 of them."""

import csv
import json
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from shared.scoring.events import Call
from shared.scoring.topics import topics_of
from tests.support.worlds import SPREAD

DATA = Path(__file__).parents[3] / "shared" / "data"


def questions():
    lines = (DATA / "forecastbench" / "resolved-markets.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def _seconds(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


def set_ups():
    """The calls of each model, search and price_shown. A side costs its price and the spread."""
    asked = {(row["source"], row["id"]): row for row in questions()}
    rows = csv.DictReader((DATA / "model-forecasts" / "forecasts.csv").read_text().splitlines())
    calls = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["forecast_date"]):
        question = asked[row["source"], row["question_id"]]
        price, happened, id = float(row["price"]), float(row["outcome"]), row["question_id"]
        closes_at = question["market_info_close_datetime"]
        call = Call(
            *(id, id, topics_of(question["question"]), _seconds(row["forecast_date"])),
            None if closes_at == "N/A" else _seconds(closes_at),
            *(float(row["forecast"]), price, price + SPREAD, 1 - price + SPREAD),
            *(_seconds(row["resolution_date"]), happened, 1 - happened),
        )
        calls[row["model"], row["search"], row["price_shown"]].append(call)
    return dict(sorted(calls.items(), key=lambda each: each[0][1:]))
