"""A duel's notes as stored, and what models and the trader get from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from shared.specialists.evidence import Evidence, numbered
from shared.specialists.findings import Claim, Findings, Stage


class NoteRecord(BaseModel):
    specialist: str
    title: str
    fires: Stage
    timeout_s: float
    sees_prices: bool
    status: Literal["due", "done", "skipped"] = "due"
    error: str | None = None
    findings: Findings | None = None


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

    def due(self, stage: Stage) -> list[NoteRecord]:
        return [each for each in self.records if each.fires == stage and each.status == "due"]

    @cached_property
    def evidence(self) -> list[Evidence]:
        """Only notes from before the debate add any, so no number changes once it has begun."""
        early = (each.findings for each in self.records if each.fires == "before_debate")
        return numbered((item for f in early if f for item in f.evidence), self.replayed_at)

    @property
    def claims(self) -> list[Claim]:
        return [claim for each in self.records if each.findings for claim in each.findings.claims]

    def backing(self) -> Backing:
        notes = {
            each.specialist: each.findings.for_models
            for each in self.records
            if each.findings and each.findings.for_models
        }
        shown = [item for item in self.evidence if item.number]
        return Backing(evidence=shown, notes=notes, claims=self.claims)
