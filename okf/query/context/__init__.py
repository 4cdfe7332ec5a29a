"""`okf context`: from a task in plain words to the files, tests and decisions that it concerns."""

from okf.query.context.operation import LIMIT, context
from okf.query.context.results import Context

__all__ = ["LIMIT", "Context", "context"]
