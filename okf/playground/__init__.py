"""Fact extraction and HTML rendering."""
