"""A duel's notes as stored, and what models and the trader get from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal, Self

from pydantic import BaseModel

from shared.specialists.evidence import Evidence, numbered_after, split_odds
from shared.specialists.findings import Claim, Findings, Item, Stage
from shared.specialists.searches import ResearchSearch

NoteStage = Literal[Stage, "after_openings"]
SECOND_PASS = ".2"
"""Ends the key of a note that fires after the openings. No agent's name holds a dot."""
TRADER, LAST_DUEL = "the trader", "the last duel"
"""Stand as the specialist of a note that none wrote. No agent's name holds a space."""


class NoteRecord(BaseModel):
    specialist: str
    title: str
    fires: NoteStage
    timeout_s: float
    sees_prices: bool
    status: Literal["due", "done", "skipped"] = "due"
    error: str | None = None
    findings: Findings | None = None
    searches: list[ResearchSearch] = []

    @classmethod
    def given(cls, source: str, title: str, findings: Findings) -> Self:
        """One that a duel starts with."""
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
    def key(self) -> str:
        """Names it within its duel, where one specialist may be asked twice."""
        return self.specialist + (SECOND_PASS if self.fires == "after_openings" else "")

    @property
    def group(self) -> str:
        """Evidence is numbered by group, each with its own limit, so none crowds another out."""
        return self.specialist if self.specialist in (TRADER, LAST_DUEL) else self.fires

    @property
    def items(self) -> list[Item]:
        return self.findings.evidence if self.findings else []

    def second_pass(self) -> Self:
        """The same specialist again, on what the openings left unknown."""
        title = f"{self.title}, second pass"
        return self.model_copy(update={"fires": "after_openings", "title": title})

    def trimmed(self) -> Self:
        """Passages are kept only while a crash could need them."""
        if self.status == "due":
            return self
        return self.model_copy(update={"searches": [s.without_passages() for s in self.searches]})


class Backing(BaseModel):
    """What the specialists add to a model's dossier."""

    evidence: list[Evidence] = []
    notes: dict[str, str] = {}
    claims: list[Claim] = []

    def for_a_model(self) -> dict[str, object]:
        parts = {
            "specialist_notes": self.notes,
            "evidence": [item.for_a_model() for item in self.evidence],
            "fact_check": [claim.model_dump() for claim in self.claims],
        }
        return {name: part for name, part in parts.items() if part}


@dataclass(frozen=True)
class Notes:
    records: Sequence[NoteRecord]
    replayed_at: datetime | None

    def due_after(self, spoken: int, turns: int) -> list[NoteRecord]:
        """Those that a duel of `turns` waits for, once this many are spoken."""
        return (
            self._due("before_debate")
            or (self._due("after_openings") if spoken >= 2 else [])
            or (self._due("before_verdict") if spoken == turns else [])
        )

    def _due(self, stage: NoteStage) -> list[NoteRecord]:
        return [each for each in self.records if each.fires == stage and each.status == "due"]

    @cached_property
    def evidence(self) -> list[Evidence]:
        """A second pass only adds to the end, so no number changes once the debate has begun."""
        evidence: list[Evidence] = []
        for group in (TRADER, "before_debate", LAST_DUEL, "after_openings"):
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
            for search in note.searches if note.status == "done" else ():
                if search.status != "due" and not search.pages:
                    cause = search.problem or "nothing found"
                    causes.setdefault(cause, []).append(search.about)
        return [f"{', '.join(names)}: {cause}" for cause, names in causes.items()]

    @property
    def claims(self) -> list[Claim]:
        return [claim for each in self.records if each.findings for claim in each.findings.claims]

    def backing(self) -> Backing:
        notes = {
            each.key: each.findings.for_models
            for each in self.records
            if each.findings and each.findings.for_models
        }
        shown, _ = split_odds(self.evidence)
        return Backing(evidence=shown, notes=notes, claims=self.claims)
