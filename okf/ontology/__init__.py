"""Types of concept and the rels between them, loaded from `schemas/`."""
