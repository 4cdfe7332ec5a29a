"""How many tokens a text takes, and how many an answer may."""

import os

from okf.errors import InputError

WINDOW_TOKENS = 128_000


def count_tokens(text: str) -> int:
    return -(-len(text) // 4)


def token_budget(max_tokens: int | None) -> int:
    if max_tokens is not None:
        return max_tokens
    return (
        _variable("SECOND_BRAIN_PACK_MAX_TOKENS")
        or (_variable("SECOND_BRAIN_WINDOW_TOKENS") or WINDOW_TOKENS) // 4
    )


def _variable(name: str) -> int | None:
    text = os.environ.get(name, "").strip()
    if text and not (text.isdecimal() and 0 < len(text.lstrip("0")) < 16):
        raise InputError("bad-config", f"{name} = {text!r}: expected a positive whole number")
    return int(text) if text else None
