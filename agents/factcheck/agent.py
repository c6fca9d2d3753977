import re
from collections import Counter

from pydantic import BaseModel, Field

from mesh.errors import MeshError
from shared.llm.answer_schema import for_a_model
from shared.protocol.specialist import INTERRUPTIONS
from shared.specialists.assignment import Assignment
from shared.specialists.evidence import cited_in, held_by
from shared.specialists.findings import Claim, Findings, Mark
from shared.specialists.job import Job

_MOST_CLAIMS = 12
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?!\[)")


class Checked(BaseModel):
    round: int
    claim: str = Field(max_length=400)
    why: str = Field(max_length=400)
    evidence: list[int] = Field(max_length=10)
    mark: Mark


class Check(BaseModel):
    claims: list[Checked] = Field(max_length=_MOST_CLAIMS)


async def write_note(job: Job) -> Findings:
    """Mark the debate's claims. Code finds invented citations, and a model checks the rest."""
    request = job.request
    claims, remark = _invented(request)[:_MOST_CLAIMS], ""
    if not request.evidence:
        remark = "There was no evidence, so every specific claim is unsourced."
    elif not job.has_model:
        remark = "With no model, only the citations' numbers were checked."
    else:
        try:
            claims += await _checked_by_model(job)
        except MeshError as error:
            if error.code in INTERRUPTIONS:
                raise
            remark = "Only the citations' numbers were checked."
            return Findings(for_models=remark, incomplete=f"{remark} {error}", claims=claims)
    counts = Counter(claim.mark for claim in claims)
    figures = {mark.capitalize(): str(count) for mark, count in counts.items()}
    return Findings(for_models=remark, figures=figures, claims=claims)


def _invented(request: Assignment) -> list[Claim]:
    claims = []
    for turn in request.turns:
        heard = (t.message_to_peer for t in request.turns if t.round // 2 < turn.round // 2)
        held = {item.number for item in held_by(turn.role, request.evidence, heard)}
        sentences = [
            s for t in (turn.reasoning, turn.message_to_peer) for s in _SENTENCE_END.split(t)
        ]
        for sentence in dict.fromkeys(sentences):
            if unknown := [number for number in cited_in(sentence) if number not in held]:
                why = f"Invented citation: the {turn.role} was given no item [{unknown[0]}]."
                claims.append(Claim(round=turn.round, text=sentence, mark="unsourced", why=why))
    return claims


async def _checked_by_model(job: Job) -> list[Claim]:
    request = job.request
    check = await job.ask(
        Check,
        you_are="factcheck",
        evidence=[item.for_a_model() for item in request.evidence],
        turns=[for_a_model(turn.model_dump()) for turn in request.turns],
    )
    numbers, claims = {item.number for item in request.evidence}, []
    for each in check.claims:
        real = [number for number in each.evidence if number in numbers]
        if 0 <= each.round < len(request.turns):
            # A mark that rests on no real item is the checker's own memory.
            mark: Mark = each.mark if real else "unsourced"
            why = each.why if mark == each.mark else "The checker named no item for its mark."
            claims.append(
                Claim(round=each.round, text=each.claim, mark=mark, evidence=real, why=why)
            )
    return claims
