"""Putting our hooks and MCP server into an agent's settings, and probing that they work."""
