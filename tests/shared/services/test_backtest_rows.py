import json
from datetime import date
from decimal import Decimal
from random import Random
from statistics import fmean

import pytest

from mesh.errors import MeshError
from shared.config.settings import Settings
from shared.duel.assessment import Margins
from shared.duel.lineup import Lineup
from shared.duel.options import DuelSetup
from shared.protocol.jobs import BacktestSpec
from shared.scoring.trust import Bar
from shared.services.jobs.backtests.order import BacktestOptions
from shared.services.jobs.backtests.report import report_of
from shared.services.jobs.backtests.rows import read_dataset
from shared.services.jobs.backtests.scoring import summarise, walk_forward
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


def priced(*prices, header=HEADER):
    return header + "".join(f"Q{n}?,{p},2026-01-01,no,2026-02-01\n" for n, p in enumerate(prices))


@pytest.mark.parametrize(
    ("text", "prices", "doubtful"),
    [
        (priced(35, 62, 1), [0.35, 0.62, 0.01], 0),
        (priced(35.5, 100, 0, "20%", "$0.40"), [0.355, 1, 0, 0.2, 0.4], 0),
        (priced("35¢", "1c", "0.5 cents", 0.5), [0.35, 0.01, 0.005, 0.5], 0),
        (priced(1, 0.5, header=HEADER.replace("price", "Price (cents)")), [0.01, 0.005], 0),
        (priced(0.35, 1), [0.35, 1], 0),
        (priced(35, 62, 0.5, 1), [0.35, 0.62], 2),
        (priced(0.35, 0.62, 35, 1), [0.35, 0.62], 2),
        (priced(1, "35%"), [0.35], 1),
        (priced(35, 62, 101), [0.35, 0.62], 1),
    ],
)
def test_the_whole_column_says_whether_prices_are_cents(read, text, prices, doubtful):
    found = read(text)
    assert ([row.price for row in found.rows], len(found.skipped)) == (prices, doubtful)


def test_a_question_that_recurs_is_a_new_market_each_time_it_resolves(read):
    days = "".join(f"Rain tomorrow?,0.3,2026-01-0{d},no,2026-01-0{d + 1}\n" for d in (1, 2, 3))
    assert len({row.market.id for row in read(HEADER + days).rows}) == 3


@pytest.mark.parametrize("is_in_settings", [False, True])
def test_a_limit_takes_the_rows_after_the_cutoff_first(read, is_in_settings):
    months = "".join(f"Q{m}?,0.3,2026-01-01,no,2026-0{m}-15\n" for m in range(1, 7))
    cutoff = date(2026, 4, 30)
    settings = Settings(mesh_cutoffs={"local:a": cutoff} if is_in_settings else {})
    options = BacktestOptions(model="local:a", limit=3, cutoff=None if is_in_settings else cutoff)
    chosen = options.of("rows.csv", read(HEADER + months), settings).rows.values()
    assert [row.market.question for row in chosen] == ["Q5?", "Q6?", "Q1?"]


def test_no_stake_is_shown_for_rows_that_a_model_may_remember(rows):
    judged = [(row, 0.9 if row.happened else 0.05) for row in rows]
    setup = DuelSetup(models=Lineup(bull="local:a", bear="local:a", judge="local:a"))

    def report(cutoff):
        spec = BacktestSpec(source="rows", setup=setup, cutoff=cutoff, at_once=1)
        return report_of(judged, Settings(), spec)[0]

    for remembered in (report(None), report(date(2099, 1, 1))):
        for group in (remembered, *remembered.by_cutoff.values()):
            assert (group.stakes, group.staked_usd, group.profit_usd) == (None, None, None)
        assert remembered.trust is None
    split = report(min(row.resolved_at for row in rows).date())
    assert split.by_cutoff["contaminated"].profit_usd is None
    assert split.stakes == split.by_cutoff["after_cutoff"].stakes > 0
    assert split.trust.proven
    assert split.judge_against_market.events < split.n


def test_rows_with_no_close_date_earn_no_stake(rows):
    undated = [
        row.model_copy(update={"market": row.market.model_copy(update={"closes_at": None})})
        for row in rows
    ]
    scored = walk_forward([(row, float(row.happened)) for row in undated], MARGINS, Bar())
    assert all(each.blend == each.row.price and not each.stake_usd for each in scored)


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

    runs = [run(seed) for seed in range({"well informed": 3, "constant": 1}.get(name, 20))]
    gap = fmean(each.brier["blend"] - each.brier["market"] for each in runs)
    staking = fmean(each.stakes > 0 for each in runs)
    assert round(runs[0].brier["market"], 4) == 0.0694
    if name == "well informed":
        assert (gap < -0.005, staking) == (True, 1)
    else:
        assert abs(gap) < 0.001
        assert staking <= (0 if name == "constant" else 0.1)
