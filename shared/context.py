"""What an agent is handed at start. Its `agent.py` has `open_agent(context)`, an async context
manager that yields its handlers."""

from dataclasses import dataclass, field

from pydantic import SecretStr

from mesh.idle import HasWork
from mesh.node import Node
from shared.config.home import Home
from shared.config.settings import Settings


@dataclass(frozen=True)
class Context:
    home: Home
    settings: Settings
    node: Node
    passphrase: SecretStr | None = None
    """The wallet's, if it was typed. Only the planner is given it."""
    work_checks: list[HasWork] = field(default_factory=list)
    """An agent that may go idle adds one for any work that it does unasked."""
