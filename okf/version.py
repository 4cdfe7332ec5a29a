"""The version of okf."""

VERSION = "0.1.0"
