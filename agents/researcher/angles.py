"""What is searched for. Each angle is one search, and they all run at once."""

from collections.abc import Callable
from dataclasses import dataclass

from agents.researcher import queries
from shared.duel.terms import Brief, Role
from shared.specialists.findings import Side

SOURCE, GDELT, WIKIPEDIA = "source", "gdelt", "wikipedia"
_ROLES: tuple[Role, ...] = ("bull", "bear")


@dataclass(frozen=True)
class Angle:
    name: str
    about: str
    aim: str
    """What a model is told to look for."""
    words: str
    """The query to use when no model writes one."""
    side: Side = "both"
    is_news: bool = True
    tidy: Callable[[str], str] = queries.plain
    """Makes a model's query fit for its source."""


def for_the_web(brief: Brief) -> list[Angle]:
    words = " ".join(queries.topic(brief.question))
    return [
        Angle(
            "latest",
            "The latest news",
            "The latest state of things, and whether the question is already decided.",
            words,
        ),
        *(_case_for(role, brief) for role in _ROLES),
        Angle(
            "base_rate",
            "The base rate",
            "How often such things have happened before: past results, records, track records.",
            f"{words} history",
            is_news=False,
        ),
        Angle(
            SOURCE,
            "The source in the rules",
            "What the source that the rules name shows now, and when it next reports. "
            "If they name none, the official body that will settle the matter.",
            f"{words} official",
            is_news=False,
        ),
    ]


def after_the_openings(brief: Brief) -> list[Angle]:
    return [
        Angle(
            f"{role}_gap",
            f"What the {role} left unknown",
            f"The one fact that the {role}'s opening most needs and did not have: something that "
            "it assumed, recalled or called unknown, and that `already_known` does not settle.",
            " ".join(queries.topic(brief.question)),
            is_news=False,
        )
        for role in _ROLES
    ]


def for_keyless_sources(brief: Brief, *, has_feed: bool) -> list[Angle]:
    gap = " If `openings` are given, aim at what they left unknown."
    return [
        Angle(
            GDELT,
            "GDELT",
            f"Two to four words that every recent article on this would contain.{gap}",
            queries.for_gdelt(brief.question),
            tidy=queries.for_gdelt,
        ),
        Angle(
            WIKIPEDIA,
            "Wikipedia",
            f"The title of the Wikipedia article that best gives the background.{gap}",
            queries.subject(brief),
        ),
        *(_case_for(role, brief) for role in _ROLES if has_feed),
    ]


def _case_for(role: Role, brief: Brief) -> Angle:
    aim = f"The strongest recent facts in favour of this outcome: {brief.framing.backed_by(role)}."
    return Angle(role, f"News for the {role}", aim, queries.case_for(role, brief), role)
