"""The MCP server. It signs as `manager`, so no tool here could approve."""
