from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from mesh.errors import MeshError, NoAnswer
from shared.services.commands import Operator


@pytest.mark.parametrize("is_connected", [True, False])
async def test_a_slow_router_is_waited_for_and_one_that_is_gone_is_not(is_connected):
    async def report(timeout_s):
        if timeout_s < 5:
            raise NoAnswer("The router did not answer.")
        return SimpleNamespace(connected={"moderator": None})

    operator = Operator(SimpleNamespace(is_connected=is_connected, report=report), timeout_s=10)
    with nullcontext() if is_connected else pytest.raises(MeshError, match="is not running"):
        await operator.require_up("moderator")
