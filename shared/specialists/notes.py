"""A duel's notes as stored, and what models and the trader get from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal, Self

from pydantic import BaseModel, Field

from shared.duel.depths import RESEARCH
from shared.specialists.evidence import MOST_ITEMS, Evidence, numbered_after, split_odds
from shared.specialists.findings import Claim, FactStatus, Findings, Item, Stage
from shared.specialists.searches import Draft, ResearchSearch

NoteStage = Literal[Stage, "after_openings"]
"""From when a note's evidence is read."""
TRADER, LAST_DUEL = "the trader", "the last duel"
"""Stand as the specialist of a note that none wrote. No agent's name holds a space."""
_GROUPS = (TRADER, "before_debate", LAST_DUEL, "after_openings", "before_verdict")


class NoteRecord(BaseModel):
    specialist: str
    step: str = Field(default_factory=lambda given: given.get("specialist", ""))
    """Names it within its duel, where one specialist may be asked twice."""
    title: str
    fires: NoteStage
    timeout_s: float
    sees_prices: bool
    status: Literal["due", "done", "skipped"] = "due"
    error: str | None = None
    findings: Findings | None = None
    searches: list[ResearchSearch] = []
    draft: Draft | None = None

    @classmethod
    def given(cls, source: str, title: str, findings: Findings) -> Self:
        """Return a finished note that a duel starts with, such as the trader's."""
        return cls(
            specialist=source,
            title=title,
            fires="before_debate",
            timeout_s=0,
            sees_prices=False,
            status="done",
            findings=findings,
        )

    @property
    def is_given(self) -> bool:
        return self.specialist in (TRADER, LAST_DUEL)

    @property
    def shortfall(self) -> str | None:
        """Why it was skipped or is incomplete."""
        if self.status == "skipped":
            return f"{self.title}: {self.error}"
        return (self.findings and self.findings.incomplete) or None

    @property
    def group(self) -> str:
        """The group that its evidence is numbered in. Each has its own limit on items."""
        return self.specialist if self.is_given else self.fires

    @property
    def items(self) -> list[Item]:
        return self.findings.evidence if self.findings else []

    def asked(self, *, is_running: bool) -> Self:
        """Return it as due, or as skipped if its specialist is down. Its searches are kept."""
        status, error = ("due", None) if is_running else ("skipped", "It is not running.")
        return self.model_copy(update={"status": status, "error": error, "findings": None})

    def trimmed(self) -> Self:
        """Drop its draft and its pages' passages, unless a resumed duel could still need them."""
        if self.status == "due" or self.shortfall:
            return self
        searches = [search.without_passages() for search in self.searches]
        return self.model_copy(update={"searches": searches, "draft": None})


class CitedFact(BaseModel):
    """A deciding fact as a duel's notes leave it, with the dated items that answer it."""

    question: str
    status: FactStatus
    evidence: list[Evidence]

    def for_a_model(self) -> dict[str, object]:
        cited = [item.number for item in self.evidence]
        return {"question": self.question, "status": self.status, "evidence": cited}


class SpecialistInput(BaseModel):
    """What the specialists add to a model's dossier."""

    evidence: list[Evidence] = []
    notes: dict[str, str] = {}
    claims: list[Claim] = []
    deciding_facts: list[CitedFact] = []
    trap: str = ""

    def for_a_model(self) -> dict[str, object]:
        parts = {
            "specialist_notes": self.notes,
            "trap_in_the_rules": self.trap,
            "deciding_facts": [fact.for_a_model() for fact in self.deciding_facts],
            "evidence": [item.for_a_model() for item in self.evidence],
            "fact_check": [claim.model_dump() for claim in self.claims],
        }
        return {name: part for name, part in parts.items() if part}


@dataclass(frozen=True)
class Notes:
    records: Sequence[NoteRecord]
    replayed_at: datetime | None

    @cached_property
    def evidence(self) -> list[Evidence]:
        """Every note's items. A later note only adds to the end, so no cited number changes."""
        evidence: list[Evidence] = []
        for group in _GROUPS:
            items = [item for each in self.records if each.group == group for item in each.items]
            evidence += [
                item.model_copy(update={"is_carried_over": group == LAST_DUEL})
                for item in numbered_after(evidence, items, self.replayed_at)
            ]
        return evidence

    @property
    def missing(self) -> list[str]:
        """What the duel went without, a line for each cause."""
        causes: dict[str, list[str]] = {}
        for note in self.records:
            if note.status == "skipped":
                causes.setdefault(note.error or "skipped", []).append(note.title)
            # The first research's shortfall is the duel's warning, which is said before all else.
            elif note.shortfall and note.step != RESEARCH.name:
                causes.setdefault(note.shortfall, []).append(note.title)
            for search in note.searches if note.status == "done" else ():
                if search.status != "due" and not search.pages:
                    cause = search.problem or "nothing found"
                    causes.setdefault(cause, []).append(search.about)
        for group in dict.fromkeys(note.group for note in self.records):
            alike = [note for note in self.records if note.group == group and note.items]
            if sum(len(note.items) for note in alike) > MOST_ITEMS:
                cause = f"only the first {MOST_ITEMS} of their items were kept"
                causes.setdefault(cause, []).extend(note.title for note in alike)
        return [f"{', '.join(names)}: {cause}" for cause, names in causes.items()]

    @property
    def claims(self) -> list[Claim]:
        return [claim for each in self.records if each.findings for claim in each.findings.claims]

    @cached_property
    def deciding_facts(self) -> list[CitedFact]:
        """Each fact with the last note's status. One that no readable item backs is unknown."""
        shown, _ = split_odds(self.evidence)
        statuses: dict[str, FactStatus] = {}
        quoted: dict[str, set[str]] = {}
        for findings in self._findings_in_order:
            said = {place: item.text or item.title for place, item in enumerate(findings.evidence)}
            for fact in findings.deciding_facts:
                statuses[fact.question] = fact.status
                quotes = quoted.setdefault(fact.question, set())
                quotes.update(said[place] for place in fact.sources if place in said)
        facts = []
        for question, status in statuses.items():
            cited = [item for item in shown if (item.text or item.title) in quoted[question]]
            backed: FactStatus = status if cited else "unknown"
            facts.append(CitedFact(question=question, status=backed, evidence=cited))
        return facts

    @property
    def trap(self) -> str:
        """What a hasty reader of the rules would get wrong, or "" if nothing."""
        return next((each.trap for each in self._findings_in_order if each.trap), "")

    @property
    def _findings_in_order(self) -> list[Findings]:
        in_order = sorted(self.records, key=lambda note: _GROUPS.index(note.group))
        return [note.findings for note in in_order if note.findings]

    def for_models(self) -> SpecialistInput:
        """Return all that a blind model may read of the notes."""
        notes = {
            each.step: each.findings.for_models
            for each in self.records
            if each.findings and each.findings.for_models
        }
        shown, _ = split_odds(self.evidence)
        return SpecialistInput(
            evidence=shown,
            notes=notes,
            claims=self.claims,
            deciding_facts=self.deciding_facts,
            trap=self.trap,
        )
