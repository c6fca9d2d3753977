"""What the co-manager's model must answer with."""

import json
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, AliasChoices, BaseModel, Field, WithJsonSchema

from mesh.text import one_line, printable
from shared.protocol.manager import Kind, Suggestion

_PAYLOAD_NAMES = ("settingsPatch", "overlay", "managerCandidateSet", "gameId", "targetGameId")
MOST_PROPOSALS = 5


class Draft(BaseModel):
    """A proposal as the model wrote it.

    It is read loosely, so that one bad proposal does not cost the whole reply.
    """

    kind: Annotated[str, WithJsonSchema({"type": "string", "enum": list(get_args(Kind))})] = ""
    title: str = ""
    why: str = Field("", validation_alias=AliasChoices("why", "reason"))
    # Providers' strict schemas allow no free-form object, so it is asked for as JSON text.
    payload: Annotated[Any, WithJsonSchema({"type": "string"})] = Field(
        None, validation_alias=AliasChoices("payload", *_PAYLOAD_NAMES)
    )

    def suggestion(self) -> Suggestion:
        """Return this draft as a suggestion, or raise `ValueError` if it is not one."""
        payload = self.payload
        if isinstance(payload, str):
            is_bare_id = self.kind == "target_game" and not payload.lstrip().startswith("{")
            payload = {"gameId": payload} if is_bare_id else json.loads(payload or "null")
        title, why = one_line(self.title, 200) or self.kind, printable(self.why)[:2000]
        return Suggestion.model_validate(
            {"kind": self.kind, "title": title, "why": why, "payload": payload}
        )


class Advice(BaseModel):
    reply: Annotated[str, AfterValidator(printable)] = Field(
        min_length=1, max_length=1900, validation_alias=AliasChoices("reply", "message", "response")
    )
    summary: Annotated[str, AfterValidator(lambda text: one_line(text, 300))] = ""
    proposals: list[Draft] = Field([], max_length=MOST_PROPOSALS)
