"""A card as Markdown."""

from okf.format.markdown import code_span, escape, prose, shorten
from okf.query.results import Card

_DESCRIPTION_LENGTH = 240


def label(card: Card) -> str:
    return code_span(card.title) if card.code else escape(card.title)


def card_line(card: Card) -> str:
    """A card on one line: what it is, where it is and what it says."""
    name = label(card) if card.code else f"**{label(card)}**"
    description = prose(shorten(card.description, _DESCRIPTION_LENGTH))
    return f"{name} ({card_facts(card)})" + (f": {description}" if description else "")


def card_facts(card: Card) -> str:
    facts = [escape(card.type), code_span(card.place) * (card.place != card.title), escape(card.status or "")]
    if card.trust != "unverified" or not (card.code or card.type == "Catalog"):
        facts.append(card.trust)
    return ", ".join(filter(None, [*facts, "**stale**" * card.stale]))
