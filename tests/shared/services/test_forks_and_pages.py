import copy
import re
import shutil

import pytest

from mesh.errors import MeshError
from shared.config.home import Home
from shared.services.record import export_record, verify_export
from shared.version import VERSION
from tests.support.record import Scribe


async def exported(scribe, name):
    path = scribe.path.parent.parent / name
    await export_record(Home(scribe.path.parent), scribe.path, path, path.suffix[1:])
    return path


def refusal(path, **expected):
    with pytest.raises(MeshError) as error:
        verify_export(path, **expected)
    return str(error.value)


@pytest.fixture
def scribe(tmp_path):
    with Scribe(tmp_path / "home") as scribe:
        scribe.history(1)
    return scribe


@pytest.mark.parametrize("form", ["jsonl", "html"])
async def test_a_record_that_was_restored_and_went_on_is_a_fork(scribe, tmp_path, form):
    early, restored = await exported(scribe, f"early.{form}"), copy.copy(scribe)
    shutil.copy(scribe.path, tmp_path / "backup.db")
    with scribe:
        scribe.forecast("regretted", 0.9)
    shown = await exported(scribe, f"shown.{form}")
    found = verify_export(shown, extends=early, head=verify_export(early).head.upper())
    assert verify_export(shown, extends=shown, head=found.head).entries == 3
    assert "wrong way round" in refusal(early, extends=shown)

    shutil.copy(tmp_path / "backup.db", scribe.path)
    with restored:
        restored.forecast("another", 0.9)
        restored.forecast("and another", 0.9)
    fork = await exported(restored, f"fork.{form}")
    assert verify_export(fork, key=found.fingerprint, extends=early).entries == 4
    assert "forked at entry 3: it drops the last 1 of" in refusal(fork, extends=shown)
    assert "None of its 4 entries has the head" in refusal(fork, head=found.head)
    assert "64 hex digits" in refusal(fork, head=found.head[:12])
    with pytest.raises(MeshError, match="holds 1 entry that"):
        await exported(restored, shown.name)


async def test_the_earlier_export_must_be_whole_and_under_the_same_key(scribe, tmp_path):
    ours = await exported(scribe, "ours.jsonl")
    theirs = await exported(Scribe(tmp_path / "stranger"), "theirs.jsonl")
    assert "give the new one as --expect-key" in refusal(ours, extends=theirs)
    theirs.write_bytes(ours.read_bytes()[:-40])
    assert refusal(ours, extends=theirs).startswith(f"The earlier export, {theirs}, fails.")


async def test_a_page_verifies_as_mail_leaves_it_but_not_cut_off(scribe):
    page = await exported(scribe, "record.html")
    whole = page.read_bytes()
    page.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n"))
    assert verify_export(page).entries == 2
    for length, complaint in (
        (whole.index(b'">Save the signed') - 100, "damaged or cut off"),
        (len(whole) - 200, "edited or cut off"),
        (500, "is cut off"),
    ):
        page.write_bytes(whole[:length])
        assert complaint in refusal(page)


async def test_a_pages_text_must_be_what_its_record_gives(scribe):
    page = await exported(scribe, "record.html")
    whole = page.read_text("utf-8")
    assert verify_export(page).is_page_text_checked
    edits = {
        "% worse": "% better",
        "<style>": "<style>.bad { display: none }",
        "did not happen|happened": "void",
        "</html>": "<h1>Proven</h1>",
        '">Save the signed record</a>': r"\g<0>\n<h1>Proven</h1>",
    }
    for old, new in edits.items():
        page.write_text(edited := re.sub(old, new, whole), "utf-8")
        assert edited != whole
        assert "The page was edited" in refusal(page)

    page.write_text(whole.replace(f"Oddsmesh {VERSION}", "Oddsmesh 0.0.1"), "utf-8")
    assert verify_export(page).is_page_text_checked is False


async def test_an_empty_record_makes_a_page(tmp_path):
    page = await exported(Scribe(tmp_path / "home"), "record.html")
    assert "No forecast has been made yet." in page.read_text("utf-8")
