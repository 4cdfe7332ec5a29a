"""Argument parsing and rendering only. A module per group of commands."""
