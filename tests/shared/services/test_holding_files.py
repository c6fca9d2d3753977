from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.errors import MeshError
from shared.services.holdings.figures import Figures
from shared.services.holdings.files import read_holdings

CLEAN = "market,outcome,shares,price\npolymarket:1,Yes,1200,0.42\nkalshi:A,No,12.5,0.07\n"


def lots(text):
    statement = read_holdings(text).statement
    found = [(e.market, e.outcome, e.backs, e.shares, e.cost) for e in statement.lots]
    return found, statement.skipped


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffMy bets\r\n\r\n" + CLEAN.replace("\n", "\r\n") + ",,,\r\nTotal,,1212.5,\r\n",
        "Market;Outcome;Shares;Avg Price\npolymarket:1;Yes;1.200;0,42\nkalshi:A;No;12,5;0,07\n",
        'market,side,qty,price\npolymarket:1,YES,"1,200",42\nkalshi:A,n,12.5,7\n',
        "venue\tticker\tside\tcontracts\tcost\npolymarket\t1\tyes\t1 200\t$504\n"
        "kalshi\tA\tno\t12.50\t$0.875\n",
    ],
)
def test_a_list_is_read_however_it_was_saved(text):
    assert lots(text) == (
        [("polymarket:1", "Yes", True, 1200, 504), ("kalshi:A", "No", True, 12.5, 0.875)],
        [],
    )


def test_bad_rows_are_named_by_line_and_the_rest_kept():
    found, skipped = lots(
        "market;outcome;side;shares;price\na:1;Yes;;1,200;\na:2;Ajax;No;5;\n;Yes;;5;\n"
        "a:3;Yes;;-5;\na:4;Yes;Sell;5;\na:5;Yes;;5;cheap\na:6;Yes;;1e30;\na:7;Yes;;0;\n"
    )
    assert found == [("a:2", "Ajax", False, 5, None)]
    assert skipped[0] == "line 2: its number of shares, 1,200, could be 1.2 or 1200; write one"
    assert [each.partition(":")[0] for each in skipped] == [f"line {n}" for n in (2, *range(4, 10))]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no header row"),
        ("market,shares\n", "no rows"),
        ("market,shares,Shares\na,1,2\n", "two columns called shares"),
        ("market,outcome,shares\n" + "a:1,Yes,1\n" * 501, "more than 500 holdings"),
    ],
    ids=range(4),
)
def test_a_file_that_cannot_be_used_says_why(text, complaint):
    with pytest.raises(MeshError, match=complaint):
        read_holdings(text)


@given(st.lists(st.integers(1, 10**11), min_size=1, max_size=4), st.integers(0, 3), st.booleans())
def test_a_column_of_numbers_is_read_rightly_or_not_at_all(digits, places, is_european):
    values = [Decimal(each).scaleb(-places) for each in digits]
    column = [
        f"{each:,}".translate(str.maketrans(*[".,", ",."] if is_european else ["", ""]))
        for each in values
    ]
    figures = Figures.of(column, ";")
    for written, value in zip(column, values, strict=True):
        try:
            read = figures.read(written, "count")
        except ValueError as error:
            read = value if "could be" in str(error) or value >= 10**9 else None
        assert read == value


def test_polymarkets_history_is_played_through():
    rows = [
        "Rain?,Sell,30,50,Yes,3,0x",
        "Rain?,Buy,60,100,Yes,2,0x",
        "Rain?,Buy,20,100,Yes,1,0x",
        "Deposited funds,Deposit,500,500,USDC,0,0x",
        "Over?,Buy,5,10,No,1,0x",
        "Over?,Redeem,0,0,,5,0x",
        "Dust?,Buy,5,10,No,1,0x",
        "Dust?,Sell,5,9.996,No,2,0x",
        "Rain?,Maker Rebate,1,1,,4,0x",
        "Both?,Buy,5,10,No,1,0x",
        "Both?,Merge,5,5,,2,0x",
        "Old?,Sell,5,10,No,1,0x",
        "Ajax vs. Bari,Buy,9,30,Ajax,9,0x",
        "Ajax vs. Bari,Redeem,10,10,,5,0x",
        "Ajax vs. Bari,Buy,5,10,Ajax,1,0x",
        "When?,Buy,5,10,No,1.8E+09,0x",
    ]
    header = '"marketName","action","usdcAmount","tokenAmount","tokenName","timestamp","hash"'
    found, skipped = lots("\n".join([header, *rows]))
    assert found == [("Rain?", "Yes", True, 150, 60), ("Ajax vs. Bari", "Ajax", True, 30, 9)]
    assert skipped == [
        'line 12: "Both?" is left out: there is no telling what "merge" did to each side',
        'line 17: "When?" is left out: its timestamp is not a number of seconds',
        'line 13: "Old?" is left out: it sells more than the file shows was bought',
    ]


def test_kalshis_history_is_played_through():
    header = (
        "type,Market_Ticker,Market_Id,Original_Date,Price_In_Cents,Amount_In_Dollars,"
        "Fee_In_Dollars,Traded_Time,Direction,Order_Type"
    )
    rows = [
        'Trade,A,,2026-12-02T10:00:00Z,70,"1,500",3.00,,No,Taker',
        'Trade,A,,2026-12-01T10:00:00Z,50,"1,000",0,,Yes,Maker',
        "Order,B,,2026-12-01T10:00:00Z,50,10,,,Yes,Maker",
        "Trade,C,,2026-12-01T10:00:00Z,50,10,,,Yes,Maker",
        "Settlement,C,,2026-12-03T10:00:00Z,,,,,,",
    ]
    assert lots("\n".join([header, *rows])) == ([("kalshi:A", "No", True, 500, 151)], [])
