"""What an agent is handed at start. Its `agent.py` has `open_agent(context)`, an async context
manager that yields its handlers."""

from dataclasses import dataclass

from pydantic import SecretStr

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
