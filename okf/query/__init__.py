"""Functions of a Graph: search, pack, impact and the other reads."""
