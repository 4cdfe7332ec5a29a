"""Decisions and code as one graph of Markdown files in Git."""
