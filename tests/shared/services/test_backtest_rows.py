import json
from datetime import date
from decimal import Decimal
from random import Random
from statistics import fmean

import pytest

from mesh.errors import MeshError
from scripts.backtest.rows import read_dataset
from scripts.backtest.scoring import summarise, walk_forward
from shared.config.settings import Settings
from shared.duel.assessment import Margins
from shared.scoring.trust import Bar
from tests.support.judges import JUDGES, forecastbench

MARGINS = Margins.of(Settings(), Decimal(1000))
HEADER = "question,price,date,outcome,resolution_date\n"
CLEAN = (
    HEADER + '"Rain, or not?",0.35,2026-03-04,yes,2026-03-25\nSnow?,0.1,2026-03-04,no,2026-04-05\n'
)


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / ("rows.jsonl" if '"question"' in text else "rows.csv")
        path.write_bytes(text.encode())
        return read_dataset(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "[Draft] markets\n\nQuestion;Price;Date;Outcome;Resolution Date;Note\n"
        "Rain, or not?;0,35;04.03.2026;YES;25.03.2026;x\n;;;;\n"
        "Snow?;10%;04.03.2026;0,0;05.04.2026\n",
        "question\tprice\tdate\toutcome\tresolution-date\n"
        "Rain, or not?\t35%\t3/4/2026\tTRUE\t3/25/2026\nSnow?\t.1\t4 Mar 2026\t0\tApril 5, 2026",
    ],
    ids=["bom and crlf", "european with a title", "american tabs"],
)
def test_the_same_rows_however_they_were_saved(read, text):
    found = read(text)
    assert (found.rows, found.skipped) == (read(CLEAN).rows, [])


def test_bad_rows_are_named_by_line_and_good_ones_kept(read):
    bad = {
        "A?,,2026-01-01,yes,2026-02-01": "no price",
        "B?,35,2026-01-01,yes,2026-02-01": "not from 0 to 1",
        "C?,0.3,someday,yes,2026-02-01": "not a date",
        "D?,0.3,01/02/2026,yes,2026-04-01": "more than one day",
        "E?,0.3,2026-01-01,0.5,2026-02-01": "not yes or no",
        "F?,0.3,2026-03-01,yes,2026-02-01": "had resolved by",
        "G, unquoted?,0.3,2026-01-01,yes,2026-02-01": "more cells",
        '"H?,0.3,2026-01-01,yes,2026-02-01': "never closed",
        '"I, quoted?",,2026-01-01,yes,2026-02-01': "no price",
        '"J?,0.3,2026-01-01,yes,2026-02-01': "never closed",
        "Snow?,0.2,2026-03-05,no,2026-04-05": "repeats the market of line 3",
    }
    found = read(CLEAN + "\n".join(bad))
    assert len(found.rows) == 2
    for line, (reason, expected) in enumerate(zip(found.skipped, bad.values(), strict=True), 4):
        assert (reason.startswith(f"line {line}: "), expected in reason) == (True, True), reason


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no header row"),
        (HEADER, "no usable row"),
        (HEADER.replace("price", "odds"), "no column called .* price"),
        (HEADER.replace("date,", "date,Price,", 1), "two columns called price"),
        ('{"question": ', "line 1: it is not a JSON object"),
    ],
)
def test_a_file_with_nothing_usable_says_why(read, text, complaint):
    with pytest.raises(MeshError, match=complaint):
        read(text)


def test_a_damaged_first_line_a_false_date_and_a_blank_price_cost_only_their_rows(read):
    good = {"question": "Q?", "price": "$0.30", "probability": 0.9, "date": "2026-01-01"}
    good |= {"outcome": "no", "resolution_date": "2026-02-01"}
    lines = map(json.dumps, [good, good | {"date": False}, good | {"price": ""}, good])
    found = read("\n".join(lines)[1:])
    assert ([row.price for row in found.rows], len(found.skipped)) == ([0.3], 3)


def test_rows_before_the_cutoff_earn_no_trust(rows):
    judged = [(row, 0.9 if row.happened else 0.1) for row in rows]
    assert summarise(walk_forward(judged, MARGINS, Bar())).stakes
    assert not summarise(walk_forward(judged, MARGINS, Bar(), date.max)).stakes


def test_a_native_set_keeps_only_resolved_markets():
    found = read_dataset(forecastbench("2026-03-01-llm.json"))
    brier = fmean((row.price - row.happened) ** 2 for row in found.rows)
    assert (len(found.rows), len(found.skipped), round(brier, 4)) == (42, 18, 0.1287)


@pytest.fixture(scope="module")
def rows():
    return read_dataset(forecastbench("resolved-markets.jsonl")).rows


def test_no_outcome_is_in_what_the_mesh_is_told(rows):
    assert len(rows) == 698
    told = json.loads(rows[0].market.model_dump_json())
    assert (told["status"], told["resolution"], told["url"], told["closed_at"]) == (
        "open",
        None,
        None,
        None,
    )


def test_a_row_is_weighed_only_by_what_resolved_before_it_in_any_order(rows):
    rng = Random(0)
    judged = [(row, JUDGES["well informed"](rng, row)) for row in rows]
    scored = walk_forward(judged, MARGINS, Bar())
    assert walk_forward(judged[::-1], MARGINS, Bar()) == scored
    moment = scored[400].row.market.fetched_at
    spoilt = [
        (row, 1 - judge if row.resolved_at >= moment and row is not scored[400].row else judge)
        for row, judge in judged
    ]
    assert walk_forward(spoilt, MARGINS, Bar())[400] == scored[400]
    assert scored[0].blend == scored[0].row.price != scored[400].blend != scored[400].row.price


@pytest.mark.parametrize("name", JUDGES)
def test_only_a_judge_that_knows_something_is_trusted(rows, name):
    def run(seed):
        rng = Random(seed)
        return summarise(
            walk_forward([(row, JUDGES[name](rng, row)) for row in rows], MARGINS, Bar())
        )

    runs = [run(seed) for seed in range({"well informed": 3, "constant": 1}.get(name, 100))]
    gap = fmean(each.brier["blend"] - each.brier["market"] for each in runs)
    staking = fmean(each.stakes > 0 for each in runs)
    assert round(runs[0].brier["market"], 4) == 0.0694
    if name == "well informed":
        assert (gap < -0.005, staking) == (True, 1)
    else:
        assert abs(gap) < 0.001
        assert staking <= (0 if name == "constant" else 0.1)
