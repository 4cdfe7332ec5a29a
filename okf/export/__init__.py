"""The graph in other file formats."""
