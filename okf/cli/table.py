"""Every command, grouped by task: its name, the module that has it in `COMMANDS`, and what it does."""

GROUPS = {
    "Set up and keep current": (
        ("init", "upkeep", "create or adopt a bundle, then sync"),
        ("sync", "upkeep", "bring the code layer and the catalogs up to date"),
        ("status", "health", "say what the bundle holds and whether it is current"),
        ("validate", "validating", "check every concept and link"),
        ("doctor", "health", "check the installation, and say how to fix each fault"),
        ("config", "health", "show or change settings"),
        ("watch", "watching", "watch the files, so that reads need not check them"),
        ("completion", "completion", "print the script that makes Tab complete okf in a shell"),
    ),
    "Read": (
        ("search", "reading", "find concepts that hold every term"),
        ("show", "reading", "print one concept"),
        ("links", "reading", "list a concept's edges"),
        ("pack", "packing", "brief someone on one concept, within a token budget"),
        ("context", "context", "find the files and decisions for a task in plain words"),
        ("why", "why", "tell the decisions and changes behind a symbol or feature"),
        ("lineage", "lineage", "follow data to its sources or its consumers"),
    ),
    "Before and after a change": (
        ("impact", "impact", "say what may break if something changes"),
        ("tests", "code_graph", "list the tests that reach a symbol"),
        ("history", "code_graph", "list the commits to some code, and the files that change with it"),
        ("report", "code_graph", "describe the code graph: coverage, hubs, cycles, unused symbols"),
        ("stale", "review", "list knowledge whose code has changed"),
        ("review", "review", "write the pull-request comment for a branch"),
        ("trace", "trace", "tie a feature's requirements to code and tests"),
    ),
    "Write": (
        ("new", "authoring", "write a new concept"),
        ("link", "authoring", "write an edge between two concepts"),
        ("set", "authoring", "change a concept's fields"),
        ("mv", "authoring", "move a concept, and rewrite the links to and from it"),
        ("rm", "authoring", "remove a concept"),
        ("verify", "authoring", "record that a concept still holds"),
        ("types", "authoring", "list the types and rels that may be written"),
        ("session", "sessions", "write on a branch of your own, and close it by pull request"),
        ("capture", "capture", "turn records, manifests and SQL that you already have into concepts"),
    ),
    "Agents and other tools": (
        ("install", "installing", "register okf with a coding agent or with CI"),
        ("hook", "agents", "answer a coding agent's hook"),
        ("mcp", "agents", "serve the bundle to an MCP host"),
        ("export", "exporting", "write the graph in another format"),
        ("playground", "playground", "write HTML pages for exploring the bundle"),
        ("store", "stores", "project the graph into a graph database"),
    ),
}

COMMANDS = {name: (module, summary) for group in GROUPS.values() for name, module, summary in group}
