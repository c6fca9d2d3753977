"""`mesh record audit`, run in this process."""

import csv
import json
import math
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shared.record.log_audit.page import audit_page
from shared.record.log_audit.reader import read_log
from shared.record.log_audit.report import audit_log
from shared.scoring.trust import Bar
from tests.support.command import mesh, refusal
from tests.support.real_forecasts import DATA
from tests.support.venues import Gamma, gamma_market

ROOT = Path(__file__).parents[3]
PHIL = DATA / "live-forecasts" / "phil.jsonl"
BEGAN = datetime(2025, 1, 1, tzinfo=UTC)
SMALL = """\
time,question,ends,probability,bid,ask,result
2026-03-04T10:00:00Z,"Rain, or not?",2026-03-25,0.7,0.48,0.5,won
2026-03-04T11:00:00Z,Snow?,2026-03-26,0.1,0.2,0.22,won
2026-03-04T12:00:00Z,Hail?,2026-03-27,0.31,0.3,0.32,lost
"""


@pytest.fixture(autouse=True)
def gamma(monkeypatch, tmp_path):
    monkeypatch.setenv("MESH_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    with Gamma() as gamma:
        for api in ("GAMMA", "CLOB", "DATA"):
            monkeypatch.setenv(f"POLYMARKET_{api}_URL", gamma.url)
        yield gamma


def saved(log):
    """A log is a CSV's text, or rows to be written as JSON Lines."""
    path = Path("log.csv" if isinstance(log, str) else "log.jsonl")
    text = log if isinstance(log, str) else "".join(f"{json.dumps(row)}\n" for row in log)
    path.write_bytes(text.encode())
    return path


def audit(log, *options):
    return json.loads(mesh("record", "audit", saved(log), "--json", *options))


def only(log, *options):
    (found,) = audit(log, *options)["forecasters"]
    return found


def flattery(found):
    return {each["kind"]: each for each in found["flattery"]}


def test_a_hand_kept_log_is_asked_about_and_gets_one_plain_answer():
    rows = (f"2026-01-0{n},Will {who} win?,0.51,0.5,yes\n" for n, who in enumerate("ABC", 1))
    log = f"Date,Question,my_prob,Price,Result\n{''.join(rows)}2026-01-04,Rain?,0.51,0.5,no\n"
    asked = " ".join(refusal("record", "audit", saved(log)).split())
    assert "Use my_prob as the probability, and date as the time?" in asked
    report = audit(log, "--column", "probability=my_prob", "--column", "time=date")
    (found,) = report["forecasters"]
    assert found["verdict"].endswith("slightly better than the price, which could be luck.")
    assert found["findings"][1]["figure"] == "Could be luck"
    assert not any("$" in each["sentence"] for each in found["flattery"])
    (lacked,) = (note for note in report["notes"] if "does not say" in note)
    assert lacked.startswith("The log does not say when each market ends, so")


def test_a_goal_above_the_usual_one_gives_its_reason():
    assert "must turn $1 into $20." in only(SMALL)["findings"][1]["sentence"]
    two = [row | {"forecaster": name} for row in world(3, 0) for name in "ab"]
    sentence = audit(two)["forecasters"][0]["findings"][1]["sentence"]
    assert "must turn $1 into $40 (above the usual $20, since you could try other" in sentence


def test_the_costs_that_were_assumed_are_said_beside_the_figure():
    *_, sure, made = only(SMALL, "--fee", "0.07")["findings"]
    assert "own spread is taken off, and fees at a rate of 0.07." in made["sentence"]
    assert "assumed" not in sure["sentence"]
    found = only("probability,price,result\n0.7,0.5,won\n")
    *_, sure, made = found["findings"]
    assert "5 cents from the price), but no fee, as none was given." in made["sentence"]
    assert sure["sentence"].endswith("could be traded: that is assumed.")
    quotes = flattery(found)["quotes"]
    assert "the figures assume a spread" in quotes["sentence"]
    assert quotes["without"]["name"] == "Bid and ask within 6 cents"


def world(count, skill, seed=0, half_spread=0.01):
    """A day's event to a row. The truth is the price plus `skill` in log-odds, and is forecast."""
    random, rows = Random(seed), []
    for number in range(count):
        price, made = round(random.uniform(0.3, 0.7), 2), BEGAN + timedelta(days=number)
        odds = price / (1 - price) * math.exp(random.gauss(0, skill or 0.8))
        said = odds / (1 + odds)
        rows.append(
            {
                "time": made.isoformat(),
                "ends": (made + timedelta(hours=5)).isoformat(),
                "event": f"e{number}",
                "probability": round(said, 3),
                "bid": round(price - half_spread, 3),
                "ask": round(price + half_spread, 3),
                "result": int(random.random() < (said if skill else price)),
            }
        )
    return rows


def has_won(row):
    return (row["probability"] > row["ask"]) == row["result"]


def test_a_real_bots_journal_is_unproven_under_the_mapping_that_is_suggested():
    if not PHIL.exists():
        pytest.skip("it needs ../shared/data/live-forecasts")
    flags = refusal("record", "audit", PHIL).partition("Add: ")[2].split()
    assert {"probability=est_prob", "result=status", "price=market_prob_at_record"} < {*flags}
    (found,) = json.loads(mesh("record", "audit", PHIL, "--json", *flags))["forecasters"]
    assert [found[each] for each in ("won", "lost", "open", "void")] == [89, 130, 86, 1]
    far = found["by_gap"][-1]
    assert [
        (each["resolved"], round(each["brier"], 4), round(each["price_brier"], 4))
        for each in (found, far)
    ] == [(219, 0.1761, 0.1719), (23, 0.2054, 0.1700)]
    assert flattery(found)["quotes"]["rows"] == 14
    assert found["events"] == pytest.approx(118, abs=10)
    assert not found["proven"]
    assert found["verdict"].endswith("slightly worse than the price, which could be luck.")
    assert f"The log has {found['events']} events with a result" in found["findings"][1]["sentence"]
    assert not Path("home").exists()


def test_the_figures_are_those_worked_by_hand():
    found = only(SMALL)
    assert (found["rows"], found["events"], found["bets"]) == (3, 3, 2)
    assert found["brier"] == pytest.approx((0.3**2 + 0.9**2 + 0.31**2) / 3)
    assert found["price_brier"] == pytest.approx((0.51**2 + 0.79**2 + 0.31**2) / 3)
    assert found["profit_usd"] == 0  # Yes at 50 cents won $1, and No lost $1.
    assert only(SMALL, "--fee", "0.07")["profit_usd"] == round(1 / 0.5175 - 2, 2)
    assert only("probability,price,result\n0.7,0.485,1\n")["profit_usd"] == 1
    assert [(each["name"], each["rows"]) for each in found["by_gap"]] == [
        ("Within 5 points", 1),
        ("Over 10 points", 2),
    ]


@pytest.mark.parametrize(
    ("log", "options"),
    [
        ("\ufeff" + SMALL.replace("\n", "\r\n\r\n"), []),
        (
            "My bot\n\nTime;Question;Ends;Est Prob;Bid;Ask;Outcome\n"
            "04.03.2026 10:00;Rain, or not?;25.03.2026;70%;48;50;YES\n"
            "04.03.2026 11:00;Snow?;26.03.2026;0,1;20;22;1,0\n"
            "1772625600000;Hail?;27.03.2026;31%;30;32;false\n",
            ["--column", "probability=Est Prob", "--column", "result=outcome"],
        ),
        ([*csv.DictReader(SMALL.splitlines())], []),
        (json.dumps({"version": 1, "rows": [*csv.DictReader(SMALL.splitlines())]}, indent=1), []),
    ],
    ids=["bom and crlf", "european, in cents", "json lines", "a list in an object"],
)
def test_the_same_figures_however_the_log_was_saved(log, options):
    found, clean = only(log, *options), only(SMALL)
    for each in ("brier", "price_brier", "profit_usd", "trust", "by_gap", "flattery"):
        assert found[each] == clean[each]


def test_skill_is_proven_and_luck_is_not_and_rivals_raise_the_bar():
    rows = [row | {"forecaster": "sharp"} for row in world(400, 0.9)]
    rows += [row | {"forecaster": "blind"} for row in world(400, 0, seed=1)]
    blind, sharp = audit(rows)["forecasters"]
    assert (sharp["proven"], blind["proven"], sharp["trust"]["bar"]["wealth"]) == (True, False, 40)
    assert "worse than the price" in blind["verdict"]
    assert sharp["against_price"]["interval_95"][1] < 0
    assert "nothing in the log" not in sharp["verdict"]
    bare = [{"price": row["bid"] + 0.01, **row} for row in rows[:400]]
    found = only([{k: row[k] for k in ("probability", "price", "result")} for row in bare])
    assert "nothing in the log shows that its prices could be paid" in found["verdict"]


@pytest.mark.parametrize(("quote", "shows_a_profit"), [({}, True), ({"ask": 0.55}, False)])
def test_knowing_only_where_the_price_lies_in_its_spread_proves_nothing(quote, shows_a_profit):
    """The quote is 45 to 55 cents, and the truth is always the bid or the ask."""
    rows = [
        {"event": number, "price": 0.5, "probability": said, "result": number % 40 < 40 * said}
        | quote
        for number, said in enumerate([0.45, 0.55] * 2000)
    ]
    found = only(rows)
    assert (found["profit_usd"] > 0) == shows_a_profit
    assert (found["proven"], found["trust"]["wealth"]) == (False, 1)


def late(rows):
    return [row | {"starts": BEGAN.isoformat(), "time": row["ends"]} for row in rows]


def losers_left_open(rows):
    return [row if has_won(row) else row | {"result": "open"} for row in rows]


def repeated(rows):
    return [row for row in rows[:60] if has_won(row) for _ in range(10)]


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        ("quotes", world(400, 0.9, half_spread=0.06)),
        ("late", late(world(400, 0.9))),
        ("open", losers_left_open(world(400, 0))),
        ("repeats", repeated(world(400, 0))),
    ],
)
def test_a_flattered_log_is_named_and_unproven(kind, rows):
    found = only(rows)
    without = flattery(found)[kind]["without"]
    assert found["against_price"]["mean"] < 0 < found["profit_usd"]
    assert not found["proven"]
    assert without["profit_usd"] < found["profit_usd"] / 5


def test_losers_cannot_hide_in_a_log_with_no_times_or_behind_an_unknown_word():
    rows = [
        {k: row[k] for k in ("probability", "bid", "ask")}
        | {"result": row["result"] if has_won(row) else "stopped out"}
        for row in world(400, 0)
    ]
    found = audit(rows)
    assert not found["forecasters"][0]["proven"]
    assert 'taken as open, such as "stopped out"' in found["notes"][-1]


def test_the_verdict_and_how_sure_it_is_agree_on_a_loser():
    rows = [row | {"probability": 1 - row["probability"]} for row in world(200, 0.8)]
    guesses = [row | {"result": ""} if n % 2 else row for n, row in enumerate(world(200, 0.8))]
    for log, is_worse in ((rows, True), (guesses, False)):
        found = only(log)
        assert ("scores worse" in found["verdict"]) == is_worse
        assert ("by bad luck" in found["findings"][1]["sentence"]) == is_worse


def test_an_old_log_is_not_blamed_for_results_that_came_after_it():
    rows = world(400, 0.9)
    rows += [
        row | {"result": "", "ends": "2026-06-01", "event": f"o{n}"} for n, row in enumerate(rows)
    ]
    trust = only(rows)["trust"]
    assert (trust["proven"], trust["overdue"], trust["open"]) == (True, 0, 400)


def test_one_long_shot_that_carries_the_profit_is_named():
    found = only(SMALL + "2026-03-05,A comet?,2026-03-28,0.2,0.01,0.02,won\n")
    carried = flattery(found)["one_event"]
    assert (found["profit_usd"], carried["without"]["profit_usd"]) == (49, 0)
    assert '"A comet?"' in carried["sentence"]


@pytest.mark.parametrize(
    ("header", "cells", "events"),
    [
        ("question", ["Will BTC top $90k?", "Will Bitcoin top $95k?", "Rain?"], 2),
        ("question,event", ["Will BTC top $90k?,a", "Will BTC top $90k?,b", "Rain?,c"], 3),
        ("question,event", ["Rain?,a", "Snow?,a"], 1),
        ("market", ["HIGHNY-26NOV17-B59.5", "HIGHNY-26NOV17-T62", "HIGHNY-26NOV18-T62"], 2),
        ("market,outcome", ["7,Lions", "7,Bears", "8,Lions"], 2),
        (
            "question,ends",
            [
                *(f"Will {team} win?,2026-03-05" for team in ("Real Betis", "Aston Villa")),
                "Real Betis vs. Aston Villa: O/U 2.5,2026-03-05",
                "Spread: Celta Vigo (-1.5),2026-03-05",
            ],
            2,
        ),
    ],
)
def test_rows_are_joined_into_events(header, cells, events):
    lines = [f"probability,price,result,{header}", *(f"0.6,0.5,won,{each}" for each in cells)]
    assert only("\n".join(lines))["events"] == events


def test_a_result_may_name_the_winner_and_a_doubtful_one_is_refused():
    header = "probability,price,outcome,result\n"
    found = only(header + "0.6,0.5,Lions,Lions\n0.6,0.5,Bears,Jets\n0.6,0.5,No,No\n")
    assert (found["won"], found["lost"]) == (2, 1)
    doubtful = saved(header + "0.6,0.5,Yes,yes\n0.6,0.5,No,no\n")
    assert "On line 3 the outcome is No" in refusal("record", "audit", doubtful)
    assert only(doubtful.read_text(), "--column", "outcome=")["won"] == 1


def test_a_name_is_one_forecaster_however_it_is_typed():
    rows = [
        {"forecaster": name, **world(1, 0)[0]} for name in ("Phil", "PHIL", "phil.", "\uff30hil")
    ]
    found = only("\r".join(map(json.dumps, rows)))
    assert (found["name"], found["rows"]) == ("Phil", 4)


_SHARES = st.sampled_from([None, 0, 1, 1e-9, 0.01, 0.4, 0.5, 0.999])
_TIMES = st.sampled_from([None, "0001-01-01", "2026-01-01", "2026-02-01T10:00:00Z", "9999-12-31"])
_WORDS = st.sampled_from([None, "a", "Real Betis?", 7, ["x"]])
_ROWS = st.fixed_dictionaries(
    {"probability": _SHARES, "price": _SHARES, "result": st.sampled_from([1, 0, "void", None])},
    optional=dict.fromkeys(("bid", "ask"), _SHARES)
    | dict.fromkeys(("time", "starts", "ends"), _TIMES)
    | dict.fromkeys(("forecaster", "question", "event", "category"), _WORDS),
)


@settings(max_examples=60)
@given(st.lists(_ROWS, max_size=6))
def test_any_rows_give_finite_figures_and_a_page(rows):
    rows = [*rows, {"probability": 0.6, "price": 0.5}, {"result": None}]
    log = read_log(Path("log"), "\n".join(map(json.dumps, rows)), {})
    found = audit_log("log", log, Bar(), 0.07, BEGAN.timestamp() + 6e7)
    assert sum(each.rows for each in found.forecasters) + found.skipped_rows == len(rows)
    assert not re.search(r"NaN|Infinity", json.dumps(found.model_dump(), default=str))
    assert "nan" not in audit_page(found)


def test_a_bad_row_is_skipped_with_its_cause():
    rows = ",x,,,0.4,0.5,won\n,x,,1.5,0.4,0.5,won\nsoon,x,,0.5,0.4,0.5,won\n,x,,0.5,,,won\n"
    found = audit(SMALL + rows)
    assert found["forecasters"][0]["rows"] == 3
    causes = (
        "line 5: it has no prob",
        "line 6: its prob",
        "line 7: soon is not",
        "line 8: it has no price",
    )
    assert all(map(str.startswith, found["skipped"], causes))
    assert found["skipped_rows"] == 4


@pytest.mark.parametrize(
    ("log", "options", "said"),
    [
        ("", [], "no header row"),
        ([], [], "it is empty"),
        ("probability,price,result\n", [], "it is empty"),
        ("probability,price,result\nlikely,0.5,1\n", [], "line 2: its probability, likely,"),
        ("probability,price,price,result\n", [], "two columns called price"),
        ("model_p,price,result\n0.5,0.5,1\n", [], "Add: --column probability=model_p"),
        (SMALL, ["--column", "probabilty=x"], "did you mean probability?"),
        (SMALL, ["--column", "price=aks"], "did you mean ask?"),
        (SMALL, ["--venue", "nowhere"], "is not a venue"),
        (SMALL, ["--html", "log.csv"], "must end in .html"),
        ([row | {"forecaster": n} for n, row in enumerate(world(201, 0))], [], "the limit is 200"),
    ],
)
def test_a_log_that_cannot_be_audited_is_refused_with_the_cause(log, options, said):
    assert said in refusal("record", "audit", saved(log), *options)


def test_a_missing_result_or_price_is_looked_up(gamma):
    ended = {"closed": True, "outcomePrices": '["0", "1"]', "closedTime": "2026-03-10T00:00:00Z"}
    gamma.markets = [gamma_market(id="1", **ended), gamma_market(id="2")]
    noon = int(datetime(2026, 3, 4, 12, tzinfo=UTC).timestamp())
    gamma.histories["22"] = [{"t": noon - 60, "p": 0.55}, {"t": noon + 60, "p": 0.99}]
    log = """market,outcome,time,probability,price,result
polymarket:1,No,2026-03-04T12:00:00Z,0.8,,
1,,2026-03-11T12:00:00Z,0.1,0.3,open
2,,2026-03-04T12:00:00Z,0.1,0.3,
404,,2026-03-04T12:00:00Z,0.1,0.3,
"""
    assert "3 markets whose id names no venue" in " ".join(audit(log)["notes"])
    report = audit(log, "--venue", "polymarket")
    (found,) = report["forecasters"]
    assert (found["won"], found["lost"], found["open"]) == (1, 1, 2)
    assert found["price_brier"] == pytest.approx((0.45**2 + 0.3**2) / 2)
    assert flattery(found)["late"]["rows"] == 1
    assert "Looked up 2 results and 1 price." in report["notes"][-2]
    assert report["notes"][-1].startswith("Could not look up 1 market: polymarket:404")


def test_the_manuals_example_fits_a_terminal_and_names_stay_text():
    (example,) = re.findall(
        r"```csv\n(.*?)```", (ROOT / "docs" / "score-anyone.md").read_text("utf-8"), re.DOTALL
    )
    assert (only(example)["resolved"], only(example)["open"]) == (1, 1)
    hostile = "<script>\x1b[2J"
    names = dict.fromkeys(("forecaster", "category", "event"), hostile)
    shown = mesh("record", "audit", saved([r | names for r in world(9, 0)]), "--html", "a.html")
    assert "author's word" in " ".join(shown.split())
    assert "\x1b[2J" not in shown
    assert max(map(len, shown.splitlines())) <= 80
    page = Path("a.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page
