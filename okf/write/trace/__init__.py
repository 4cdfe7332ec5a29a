"""Requirement traces: a feature's requirements, scope and links, as concepts under `trace/<feature>/`."""
