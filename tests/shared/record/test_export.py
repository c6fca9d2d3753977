import csv
import hashlib
import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mesh.errors import MeshError
from mesh.identity import fingerprint
from scripts.views.verified import show_verified
from shared.clock import now
from shared.collider.canonical import Artifact
from shared.collider.reveal import CommittedThrow, abridged, build_reveal
from shared.duel.terms import Asked
from shared.protocol.record import Commit, Reveal
from shared.record.export import export, export_csv
from shared.record.export_lines import EntryLine, PracticeLine, Trailer
from shared.record.verify import _Verifier, verify
from shared.store.database import Database
from shared.store.schema import migrate
from tests.support.collider import data
from tests.support.record import Scribe


async def exported(scribe, write=None):
    async with Database.open(scribe.path) as database, database.reading() as tx:
        if write:
            return await write(tx)
        await export(tx, file := io.BytesIO(), scribe.keys["bookkeeper"], scribe.roster)
    return file.getvalue().splitlines(keepends=True)


@pytest.fixture
def check(tmp_path):
    def check(lines, key=None):
        (tmp_path / "export").write_bytes(b"".join(lines))
        return verify(tmp_path / "export", key)

    return check


@pytest.fixture
def scribe(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.forecast("a", 0.9, openings=(), question="=HYPERLINK(1) 牛")
        scribe.resolve("a", "YES")
        scribe.forecast("b", 0.2)
    return scribe


def asked(**changes):
    fields = {"question": "c?", "outcomes": ["Yes", "No"], "outcome": "Yes", "is_rejudging": False}
    return Asked(**fields | changes)


def about(artifact, game="g", chain="live"):
    return {"chain": chain, "game_id": game, "data_commit": artifact.sha256}


async def test_an_export_verifies_with_its_scores_and_key(scribe, check):
    lines, key = await exported(scribe), fingerprint(scribe.keys["bookkeeper"].public_key)
    found = check(lines, key.upper())
    assert (found.fingerprint, found.by_type) == (key, {"forecast": 2, "resolution": 1})
    assert (found.brier.markets, found.brier.price, found.brier.judge) == (
        1,
        0.25,
        pytest.approx(0.01),
    )
    assert check([b"\xef\xbb\xbf", *(line[:-1] + b"\r\n" for line in lines), b"\r\n"]) == found
    with pytest.raises(MeshError, match="not by the one expected"):
        check(lines, "0" * 32)


@pytest.mark.slow
async def test_changing_any_one_byte_fails_and_names_the_entry(scribe):
    lines = await exported(scribe)
    migrate(path := scribe.path.with_name("work.db"))
    # Making the working tables afresh for each of thousands of runs would take minutes.
    with closing(sqlite3.connect(path)) as db:

        def check(lines):
            db.execute("BEGIN")
            try:
                return _Verifier(db, []).run(enumerate(io.BytesIO(b"".join(lines)), 1), None)
            finally:
                db.rollback()

        assert check(lines).entries == 3
        for number in (0, 1, 2, 4):
            line, complaint = lines[number], f"Entry {number}," if number in (1, 2) else None
            for at in range(len(line)):
                changed = line[:at] + bytes([line[at] ^ (1, 0x20, 0x80)[at % 3]]) + line[at + 1 :]
                with pytest.raises(MeshError, match=complaint):
                    check([*lines[:number], changed, *lines[number + 1 :]])


@pytest.mark.parametrize(
    ("order", "complaint"),
    [
        ([0, 1, 3, 4], "Entry 2, on line 3, fails. It was removed or moved"),
        ([0, 2, 1, 3, 4], "Entry 1, on line 2, fails. It was removed or moved"),
        ([0, 1, 1, 2, 3, 4], "Entry 2, on line 3"),
        ([0, 1, 2, 4], "Entry 3 was removed"),
        ([0, 1, 2, 3], "cut off after entry 3"),
        ([0, 1, 2, 3, 4, 3], "more follows"),
        ([], "not the header"),
    ],
)
async def test_removed_reordered_and_cut_off(scribe, check, order, complaint):
    lines = await exported(scribe)
    with pytest.raises(MeshError, match=complaint):
        check([lines[number] for number in order])


async def test_the_keeper_cannot_improve_the_judges_figure_or_the_totals(scribe, check):
    with closing(sqlite3.connect(scribe.path)) as db, db:
        db.execute("UPDATE forecasts SET final = 1")
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            db.execute("DELETE FROM record")
    with pytest.raises(MeshError, match=r"claims 0\.0 for judge"):
        check(await exported(scribe))
    with scribe:
        scribe.forecast("c", 0.2, bull_opening=0.99)
    with pytest.raises(MeshError, match=r"Entry 4.*not those that the judge and debaters signed"):
        check(await exported(scribe))


async def test_a_commit_is_withheld_until_its_game_closes_and_counted_if_never_revealed(
    scribe, check
):
    secret, lost = Artifact.of({"plan": "open secret"}), Artifact.of({"plan": "lost throw"})
    with scribe:
        scribe.append("planner", Commit(**about(secret, "open"), artifact=secret.content.decode()))
        scribe.append("planner", Commit(**about(lost), artifact=lost.content.decode()))
        scribe.append("planner", Reveal(**about(lost), artifact=None))
    lines, sheet = await exported(scribe), io.StringIO()
    await exported(scribe, lambda tx: export_csv(tx, sheet))
    assert b"open secret" not in b"".join(lines)
    assert "open" not in sheet.getvalue().splitlines()[4]
    found = check(lines)
    assert (found.commits_never_revealed, found.commits_withheld, found.commits_never_thrown) == (
        2,
        1,
        1,
    )
    rows = list(csv.DictReader(io.StringIO(sheet.getvalue())))
    assert (rows[0]["question"], rows[0]["happened"]) == ("'=HYPERLINK(1) 牛", "1")


async def test_practice_on_the_chain_is_left_out_unless_asked_for_and_is_counted(scribe, check):
    plans = {chain: Artifact.of({"plan": f"{chain} plan"}) for chain in ("practice", "live")}
    with scribe:
        for chain, plan in plans.items():
            scribe.append(
                "planner", Commit(**about(plan, chain=chain), artifact=plan.content.decode())
            )
            scribe.append("planner", Reveal(**about(plan, chain=chain), artifact=None))
    lines, keeper, file = await exported(scribe), scribe.keys["bookkeeper"], io.BytesIO()
    await exported(scribe, lambda tx: export(tx, file, keeper, scribe.roster, practice=True))
    usual, full = check(lines), check([file.getvalue()])
    assert (b"practice plan" in b"".join(lines), b"live plan" in b"".join(lines)) == (False, True)
    assert (usual.practice_left_out, usual.commits_never_revealed, usual.head) == (2, 1, full.head)
    assert (full.practice_left_out, full.commits_never_revealed) == (0, 2)
    assert await exported(scribe, lambda tx: export_csv(tx, io.StringIO())) == 5
    for number, complaint in ((1, "Its content was removed"), (7, "content was removed")):
        emptied = json.loads(lines[number]) | {"content": None, "is_practice": True}
        line = json.dumps(emptied, separators=(",", ":")).encode() + b"\n"
        with pytest.raises(MeshError, match=complaint):
            check([*lines[:number], line, *lines[number + 1 :]])


async def test_an_owner_who_calls_a_live_commit_practice_gets_no_whole_export(
    scribe, check, monkeypatch, capsys
):
    plan = Artifact.of({"plan": "a losing one"})
    with scribe:
        scribe.append("planner", Commit(**about(plan), artifact=plan.content.decode()))
    assert check(await exported(scribe)).is_whole
    monkeypatch.setattr("shared.store.export_rows._IS_PRACTICE", "game GLOB 'live *'")
    found = check(await exported(scribe))
    assert (found.is_whole, found.practice_left_out, found.commits_never_revealed) == (False, 1, 1)
    show_verified(found, is_key_known=True)
    assert capsys.readouterr().out.startswith("The export is not whole")


def signed_again(lines, scribe):
    """As an owner could, who holds every key of the home."""
    trailer = Trailer.model_validate_json(lines[-1])
    trailer.lines_sha256 = hashlib.sha256(b"".join(lines[:-1])).hexdigest()
    trailer.signature = scribe.keys["bookkeeper"].key.sign(trailer.signed).signature.hex()
    return [*lines[:-1], trailer.encoded()]


@pytest.mark.parametrize(
    ("type", "complaint"), [("forecast", "Its content was removed"), ("commit", "did not sign")]
)
async def test_not_even_its_owner_can_leave_out_a_forecast_as_practice(
    scribe, check, type, complaint
):
    lines = await exported(scribe)
    hidden = {"type": type, "content": None, "is_practice": True}
    lines[3] = EntryLine.model_validate_json(lines[3]).model_copy(update=hidden).encoded()
    with pytest.raises(MeshError, match=complaint):
        check(signed_again(lines, scribe))


async def test_a_practice_line_cannot_cancel_a_live_commit_that_was_never_revealed(scribe, check):
    given = data("golden/20-hps-disturbed.json")["input"]
    lost, decoy = Artifact.of({"plan": "a losing one"}), Artifact.of(given["commit"])
    for throw in given["actual"]["throws"]:
        throw["dataCommit"] = decoy.sha256
    made = CommittedThrow(json.loads(decoy.content), given["matchedThrowId"])
    reveal = abridged(build_reveal(made, [], given["actual"], "t"))
    with scribe:
        scribe.append("planner", Commit(**about(lost), artifact=lost.content.decode()))
        scribe.append("planner", Reveal(**about(decoy), artifact=reveal))
    header, *rest = await exported(scribe)
    line = PracticeLine(
        practice="commit", game_id="g", data_commit=decoy.sha256, artifact=decoy.content.decode()
    )
    with pytest.raises(MeshError, match="follows a practice throw"):
        check(signed_again([header, line.encoded(), *rest], scribe))


@pytest.mark.parametrize("cheat", [None, "score", "commit", "chain"])
async def test_a_reveal_is_scored_again_from_its_commit(scribe, check, cheat):
    given = data("golden/20-hps-disturbed.json")["input"]
    commit = Artifact.of(given["commit"])
    for throw in given["actual"]["throws"]:
        throw["dataCommit"] = "00" * 32 if cheat == "chain" else commit.sha256
    reveal = build_reveal(
        CommittedThrow(json.loads(commit.content), given["matchedThrowId"]),
        [],
        given["actual"],
        "t",
    )
    reveal["headline"]["honestScore"] += cheat == "score"
    with scribe:
        scribe.append(
            "planner",
            Commit(**about(commit), artifact=commit.content.decode() + " " * (cheat == "commit")),
        )
        scribe.append("planner", Reveal(**about(commit), artifact=abridged(reveal)))
    if cheat is None:
        assert check(await exported(scribe)).commits_never_revealed == 0
    else:
        with pytest.raises(
            MeshError, match="does not hash" if cheat == "commit" else "do not follow"
        ):
            check(await exported(scribe))


@pytest.mark.parametrize("order", [[], [1, 2, 3, 4, 5, 6, 7, 8, 9]], ids=["empty", "padded"])
def test_gaming_the_hole_order_forfeits_the_headline_and_cannot_move_the_proper_score(order):
    given = data("golden/20-hps-disturbed.json")["input"]

    def reveal():
        return build_reveal(
            CommittedThrow(given["commit"], given["matchedThrowId"]), [], given["actual"], "t"
        )

    honest = reveal()
    for throw in given["commit"]["snapshots"][0]["throws"]:
        throw["outcome"]["orderedHoleTypes"] = order
    assert reveal()["headline"]["honestScore"] is None
    assert reveal()["properScore"] == honest["properScore"]
    assert 0 < honest["properScore"]["meanBrier"] <= 2


@pytest.mark.parametrize(
    ("changes", "part"),
    [
        ({"told": {"market_id": "other"}}, "market"),
        ({"told": {"market_id": "other", "asked": None}}, "market"),
        ({"told": {"produced_at": now()}}, "time"),
        ({"told": {"asked": asked(question="Will it not?")}}, "question"),
        ({"outcome": "No"}, "outcome"),
        ({"told": {"asked": asked(is_rejudging=True)}}, "kind of duel"),
        ({"mode": "backtest"}, "kind of duel"),
    ],
)
async def test_a_verdict_cannot_be_moved_to_what_its_judge_did_not_sign(
    scribe, check, changes, part
):
    with scribe:
        scribe.forecast("c", 0.9, **changes)
    with pytest.raises(MeshError, match=rf"Entry 4.*signed its verdict for a different {part}\."):
        check(await exported(scribe))


def test_an_export_of_the_first_release_verifies_and_says_what_it_cannot_show(product):
    path = Path(__file__).parents[2] / "released" / "83d9132" / "export.jsonl"
    found = product.json("mesh", "record", "verify", path)
    assert found["questions_unsigned"] == found["by_type"]["forecast"] == 12


async def test_a_correction_replaces_a_result_in_the_verified_scores(scribe, check):
    with scribe:
        scribe.resolve("a", "No", revision=1)
    found = check(await exported(scribe))
    assert (found.results_revised, found.brier.judge) == (1, pytest.approx(0.81))


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [({"revision": 2}, "skips a result"), ({"revision": 1, "author": "operator"}, "by hand")],
)
async def test_only_the_venue_corrects_a_result_and_in_order(scribe, check, changes, complaint):
    with scribe:
        scribe.resolve("a", "No", **changes)
    with pytest.raises(MeshError, match=complaint):
        check(await exported(scribe))
