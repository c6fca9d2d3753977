from contextlib import AbstractAsyncContextManager

from mesh.agent import Handlers
from shared.context import Context
from shared.llm.prompt import Prompt
from shared.roles.debater import open_debater


def open_agent(context: Context) -> AbstractAsyncContextManager[Handlers]:
    return open_debater(context, "bull", Prompt.of("agents.bull"))
