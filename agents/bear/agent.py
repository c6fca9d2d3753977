from contextlib import AbstractAsyncContextManager

from mesh.agent import Handlers
from shared.context import Context
from shared.duel.debater import open_debater
from shared.llm.prompt import Prompt


def open_agent(context: Context) -> AbstractAsyncContextManager[Handlers]:
    return open_debater(context, "bear", Prompt.of("agents.bear"))
