"""Producers other than the code layer: parsers over files that a team already has."""
