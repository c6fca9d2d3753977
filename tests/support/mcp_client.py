"""The official MCP client, on `mesh mcp`."""

import pytest


def mcp_client(product, env=None):
    mcp = pytest.importorskip("mcp", reason="it needs the `ci` group's MCP client")
    command = str(product.scripts / "mesh")
    return mcp.Client(
        mcp.StdioServerParameters(command=command, args=["mcp"], env=product.environment(env))
    )
