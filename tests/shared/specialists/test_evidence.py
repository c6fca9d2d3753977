"""Who may read an item, and that its number holds."""

from shared.specialists.evidence import split_odds
from shared.specialists.findings import Findings, Item
from shared.specialists.notes import NoteRecord, Notes
from shared.specialists.searches import ResearchSearch, merged

PAGE = {"title": "Match preview", "source": "wire", "url": "https://wire.example/1"}
NOTE = NoteRecord(
    specialist="researcher", title="R", fires="before_debate", timeout_s=1, sees_prices=False
)
SECOND = NOTE.model_copy(update={"step": "second_search", "fires": "after_openings"})


def done(note, *items):
    return note.model_copy(update={"status": "done", "findings": Findings(evidence=list(items))})


def test_a_pages_odds_go_to_the_reviewer_and_its_facts_to_all():
    line = Item(**PAGE, text="Notre Dame -24.5", quotes_odds=True)
    unmarked = Item(title="Kalshi has it at 70", source="blog")
    notes = Notes([done(NOTE, line, Item(**PAGE, text="The starter is out."), unmarked)], None)
    blind, odds = split_odds(notes.evidence)
    assert [(item.number, item.text) for item in blind] == [(1, "The starter is out.")]
    assert [(item.title, item.quotes_odds) for item in odds] == [
        ("Match preview", True),
        ("Kalshi has it at 70", True),
    ]
    assert notes.for_models().evidence == blind


def test_a_second_pass_adds_what_is_new_and_moves_no_number():
    old, new = Item(**PAGE, text="He is doubtful.", side="bull"), Item(**PAGE, text="He is out.")
    other = done(NOTE.model_copy(update={"specialist": "zoo"}), Item(title="Zebra", source="zoo"))
    before = Notes([done(NOTE, old), other], None).evidence
    after = Notes([done(NOTE, old), done(SECOND, old, new), other], None).evidence
    assert after[:2] == before
    assert [(item.number, item.text) for item in after[2:]] == [(3, "He is out.")]


def test_a_duel_says_when_it_has_more_evidence_than_it_keeps():
    many = [Item(title=f"Item {n}", source="wire") for n in range(60)]
    notes = Notes([done(NOTE, *many[:30]), done(NOTE, *many[30:])], None)
    assert (len(notes.evidence), len(notes.missing)) == (40, 1)


def test_a_duel_says_which_step_fell_short():
    cut_short = SECOND.model_copy(update={"findings": Findings(incomplete="It ran out of time.")})
    assert Notes([cut_short], None).missing == ["R: It ran out of time."]


def test_only_a_later_attempt_replaces_a_search_that_failed():
    failed = ResearchSearch(id="latest", about="News", engine="Exa", status="failed", attempt=1)
    same, later = (failed.model_copy(update={"status": "done", "attempt": n}) for n in (1, 2))
    assert merged([failed], [same]) == [failed]
    assert merged([failed], [later, failed]) == [later]


def test_a_searchs_first_ending_stands_in_any_order():
    due = ResearchSearch(id="latest", about="News", engine="Exa")
    ended, again = (due.model_copy(update={"status": each}) for each in ("done", "failed"))
    assert merged([], [due, ended, again, due]) == merged([ended], [due, again]) == [ended]
