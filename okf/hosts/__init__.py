"""okf inside coding agents: the hook, the MCP server and the installers."""
