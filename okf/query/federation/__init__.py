"""Several repositories as one graph."""
