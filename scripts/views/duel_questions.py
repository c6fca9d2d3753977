"""A question about a duel, with its answer, sources and cost."""

from scripts.views.terminal import say, say_indented
from scripts.views.verdict import spend_in_words
from shared.services.duels.questions import AnsweredQuestion


def print_answer(asked: AnsweredQuestion) -> None:
    say_indented(asked.question, "bold", indent=0)
    say_indented(asked.answer)
    for each in asked.citations:
        say(f"  {each.in_words} {each.url or ''}".rstrip(), "dim")
    if asked.searched_for:
        search = f'Search: "{asked.searched_for}" {asked.search_problem or ""}'
        say_indented(search.rstrip(), "yellow" if asked.search_problem else "dim")
    when = f"{asked.asked_at:%Y-%m-%d %H:%M} UTC"
    say_indented(f"Asked {when}; cost {spend_in_words(asked.spend)}.", "dim")
