"""The peer's side of `benchmarks.peer`: `template_bot.py MODEL URL COUNT QUESTION RULES`."""

import asyncio
import sys

from forecasting_tools import BinaryQuestion, GeneralLlm, TemplateBot

name, url, count, question, rules = sys.argv[1:]


class Bot(TemplateBot):
    _concurrency_limiter = asyncio.Semaphore(int(count))


model = GeneralLlm(model=name, api_base=url)
bot = Bot(
    predictions_per_research_report=5,
    enable_summarize_research=False,
    llms=dict.fromkeys(("default", "summarizer", "researcher", "parser"), model),
)
questions = [
    BinaryQuestion(
        question_text=f"{question} ({n})",
        resolution_criteria=rules,
        background_info="",
        fine_print="",
    )
    for n in range(int(count))
]
reports = asyncio.run(bot.forecast_questions(questions))
assert [report.prediction for report in reports] == [0.72] * int(count)
print("finished", flush=True)
