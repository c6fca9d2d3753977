"""A trader's question about a finished duel, and what a model answers."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from mesh.text import printable

QuestionText = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)
]


class QuestionAnswer(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    answer: Annotated[str, Field(min_length=1, max_length=1500), AfterValidator(printable)]
    search_for: Annotated[str, Field(max_length=300), AfterValidator(printable)] = ""
