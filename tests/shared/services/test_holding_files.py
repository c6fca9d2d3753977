import asyncio
import csv
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.errors import MeshError
from shared.config.csv_reader import Sheet
from shared.markets.number_format import NumberFormat
from shared.services.holdings.files import read_holdings
from shared.venues.kalshi.trades import formats

CLEAN = "market,outcome,shares,price\npolymarket:1,Yes,1200,0.42\nkalshi:A,No,12.5,0.07\n"


def read(text):
    return asyncio.run(read_holdings(text, formats(None))).statement


def lots(text):
    statement = read(text)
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
        "a:3;Yes;;-5;\na:4;Yes;Maybe;5;\na:5;Yes;;5;cheap\na:6;Yes;;1e30;\na:7;Yes;;0;\n"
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
        ("market,outcome,action,shares\na:1,Yes,Buy,200\na:1,Yes,Sell,150", "lists trades: line 3"),
        ("market,outcome,B/S type,shares\na:1,Yes,Sold,150", "lists trades"),
        ("market,outcome,side,size\na:1,Yes,BUY,200\na:1,Yes,SELL,150", "lists trades"),
        ("PK\x03\x04\x14\x00", "as CSV"),
        *(
            (
                f"type,{sizes},market_ticker,side,close_timestamp,open_timestamp\nt,1,A,no",
                "closed tr",
            )
            for sizes in ("quantity", "quantity_fp")
        ),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_used_says_why(text, complaint):
    with pytest.raises(MeshError, match=complaint):
        read(text)


@given(st.lists(st.integers(1, 10**11), min_size=1, max_size=4), st.integers(0, 3), st.booleans())
def test_a_column_of_numbers_is_read_rightly_or_not_at_all(digits, places, is_european):
    values = [Decimal(each).scaleb(-places) for each in digits]
    column = [
        f"{each:,}".translate(str.maketrans(*[".,", ",."] if is_european else ["", ""]))
        for each in values
    ]
    figures = NumberFormat.of(column, ";")
    for written, value in zip(column, values, strict=True):
        try:
            found = figures.read(written, "count")
        except ValueError as error:
            found = value if "could be" in str(error) or value >= 10**9 else None
        assert found == value


@pytest.mark.parametrize(
    ("columns", "cells", "held", "said"),
    [
        ("shares,price,avg_price", "200,0.40,0.20", (True, 200, 40), "Ignored the column price."),
        ("size,Price,avgPrice,Note", "200,0.40,0.20,", (True, 200, 40), "columns Price, Note."),
        ("shares,Avg. Price (¢),,", "200,1,x,", (True, 200, 2), "Ignored the column #5."),
        ("shares,position,status,action", "5,Long,Open,Buy", (True, 5, None), "column action."),
        ("shares,side,position,sold", "5,Buy,No,FALSE", (False, 5, None), "column sold."),
        ("size,price", "$100,0.25", None, "is a sum of money"),
        ("shares,status", "5,Sold", None, "Left out line 2, whose status is Sold."),
        ("shares,status", "5,Pending", None, '"Pending", is not Open'),
        ("shares,position", "5,Short", None, "write the side that you own"),
        ("shares,Kind", "5,short", None, '"short" under Kind'),
        ("shares,result", "5,Lost", None, "that you still hold"),
        ("shares,Exit price", "5,0.6", None, "that you still hold"),
        ("shares,side,position", "5,Yes,No", None, "more than one side"),
        ("shares,cost", "200,0.42", None, "could be that of one share"),
        ("shares", "200\na:1,Ajax,-150", None, "cannot be added up without line 3"),
    ],
)
def test_no_column_changes_a_rows_meaning_unsaid(columns, cells, held, said):
    statement = read(f"market,outcome,{columns}\na:1,Ajax,{cells}")
    assert [(e.backs, e.shares, e.cost) for e in statement.lots] == ([held] if held else [])
    assert said in " ".join([*statement.skipped, *statement.notes])


@pytest.mark.parametrize("row", ['a",b,"c\n', 'a,"b,c\n', '"a"b,"c\n'])
def test_stray_quotes_make_no_line_be_read_more_than_thrice(monkeypatch, row):
    sheet, reader, taken = Sheet.find("x,y,z\n" + row * 300, bool), csv.reader, []

    def counting(lines, **options):
        return reader((taken.append(line) or line for line in lines), **options)

    monkeypatch.setattr(csv, "reader", counting)
    assert [isinstance(cells, str) for _, cells in sheet.rows()] == [True] * 300
    assert taken.count(row) + taken.count(row.strip()) <= 900
