"""`okf mcp`: the same operations as the command line, for any MCP host."""
