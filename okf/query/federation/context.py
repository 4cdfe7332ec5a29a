"""`okf context` on a bundle or a workspace."""

from okf.errors import InputError
from okf.query.context import LIMIT, Context, context
from okf.query.federation.view import FederatedView
from okf.query.view import BundleView, View


def context_across(view: View, task: str, *, limit: int = LIMIT, max_tokens: int | None = None) -> Context:
    if not isinstance(view, BundleView | FederatedView):
        raise InputError("usage", "context reads the source, so it cannot be asked of a store")
    return context(view, task, limit=limit, max_tokens=max_tokens)
