"""A command's wait for the agents that it needs."""

from types import SimpleNamespace

import pytest

from mesh.errors import MeshError
from mesh.frames import Hello
from mesh.runtime_folder import ChildState, SupervisorState
from scripts.runtime.session import await_agents
from shared.config.home import Home


@pytest.mark.parametrize(
    ("state", "why"), [("needs restart", "has been replaced"), ("crash loop", "it exited")]
)
async def test_an_agent_that_cannot_start_is_named_while_the_router_still_lists_it(
    tmp_path, state, why
):
    async def report(timeout_s):
        return SimpleNamespace(connected={"moderator": Hello(address="moderator", pid=7)})

    home, node = Home(tmp_path), SimpleNamespace(report=report)
    child = ChildState(name="moderator", pid=None, state=state, restarts=5, last_error="exited")
    with home.runtime.lock("supervisor"):
        home.runtime.publish(SupervisorState(pid=1, temporary=False, children=[child]))
        with pytest.raises(MeshError, match=why):
            await await_agents(node, home, ["moderator"])
        with home.runtime.lock("moderator"):  # Somebody has started it by hand.
            await await_agents(node, home, ["moderator"])
