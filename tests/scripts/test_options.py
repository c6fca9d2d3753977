import pytest
import typer
from typer.testing import CliRunner

from mesh.errors import MeshError
from scripts.commands.options import build_order, parse_chance
from scripts.mesh_cli import app
from shared.protocol.record import BookSettings
from shared.services.duels.order import NewDuel
from shared.services.holdings.orders import ImportOrder
from shared.services.jobs.scans import ScanOrder


@pytest.mark.parametrize(("typed", "chance"), [("55%", 0.55), (" 0.5 %", 0.005), (".55", 0.55)])
def test_a_chance_is_a_share_or_a_percentage(typed, chance):
    assert parse_chance(typed) == chance


@pytest.mark.parametrize("typed", ["55", "101%", "nan", "-0.1", "%", ""])
def test_any_other_chance_is_refused(typed):
    with pytest.raises(typer.BadParameter, match="or 55%"):
        parse_chance(typed)


@pytest.mark.parametrize(
    ("shape", "values", "said"),
    [
        (BookSettings, {"bet_size_usdc": 0.1}, "it should be greater than or equal to 0.5"),
        (BookSettings, {"max_day_usd": []}, "max day, in dollars: it should be a number"),
        (BookSettings, {"bets": 1}, "bets: there is no such field"),
        (ScanOrder, {"venues": ["kalshi"] * 21}, "it should have at most 20 items, not 21"),
        (NewDuel, {}, "market: it is missing"),
        (NewDuel, {"market_id": "example", "note": " "}, "note: it should not be blank"),
        (NewDuel, {"market_id": "example", "turns": 2.5}, "turns: it should be a whole number"),
        (ImportOrder, {"text": "a", "name": "a/b"}, "not allowed, or the wrong length or form"),
    ],
)
def test_a_refused_value_is_explained_without_a_word_of_python(shape, values, said):
    with pytest.raises(MeshError) as refusal:
        build_order(shape, **values)
    assert str(refusal.value).endswith(f"{said}).")


@pytest.mark.parametrize("option", ["--every=1h", "--move=5", "--depth=deep", "--mine=0"])
def test_a_watchs_terms_are_not_dropped_for_want_of_a_market(option, tmp_path):
    ended = CliRunner().invoke(app, ["markets", "watch", option, "--home", str(tmp_path)])
    assert (ended.exit_code, "Name the market" in ended.stderr) == (2, True)
