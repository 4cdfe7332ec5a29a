"""`okf install`: the files that make an agent, or CI, run okf in a project."""
