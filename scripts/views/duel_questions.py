"""A question about a duel, with its answer, sources and cost."""

from rich.console import Console
from rich.text import Text

from scripts.views.duel import spend_in_words
from scripts.views.terminal import say
from shared.services.duels.questions import AnsweredQuestion


def print_answer(asked: AnsweredQuestion, console: Console) -> None:
    say(asked.question, "bold", console)
    say(asked.answer, "", console)
    for each in asked.citations:
        # A link that is wrapped cannot be followed.
        console.print(Text(f"  {each.in_words} {each.url or ''}".rstrip(), "dim"), soft_wrap=True)
    if asked.searched_for:
        problem = f" {asked.search_problem}" if asked.search_problem else ""
        say(f'Search: "{asked.searched_for}"{problem}', "yellow" if problem else "dim", console)
    when = f"{asked.asked_at:%Y-%m-%d %H:%M} UTC"
    say(f"Asked {when}, for {spend_in_words(asked.spend)}.", "dim", console)
