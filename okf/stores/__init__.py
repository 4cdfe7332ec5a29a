"""Graph databases: pushing a bundle to one, and a Graph over it."""
