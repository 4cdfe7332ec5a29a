"""The names that a concept answers to, and that links and references ask for.

A link is stored as names, not as the concept that it meant when it was read. So a file's record never
depends on another file, and the index can follow an edit by reading that one file.
"""

from unicodedata import normalize

ConceptId = str
Name = str

FEDERATED = "federation:"


def composed(text: str) -> str:
    return normalize("NFC", text)


def fold(text: str) -> str:
    """Text as search and title matching compare it."""
    if text.isascii():
        return text.lower()
    return composed(composed(text).casefold())


def by_id(concept: ConceptId) -> Name:
    return "id:" + composed(concept)


def by_code(reference: str) -> Name:
    """The concept of `path` or `path::Name`."""
    return "code:" + composed(reference)


def by_key(key: str) -> Name:
    """A concept by the id in its frontmatter, such as a ULID."""
    return "key:" + key


def by_title(text: str) -> Name:
    """A concept other than code, by its title or file name."""
    return "title:" + fold(text)


def by_symbol(text: str) -> Name:
    """A code concept by its title, or by the last part of its name or path."""
    return "symbol:" + fold(text)


def in_member(member: str, name: Name) -> Name:
    """A name in one member of a federation. Without a member, it is asked of the whole graph."""
    return f"{FEDERATED}{member}:{name}" if member else name


def member_of(name: Name) -> tuple[str, Name]:
    """The member and the name that `in_member` was given."""
    if not name.startswith(FEDERATED):
        return "", name
    member, _, inner = name.removeprefix(FEDERATED).partition(":")
    return member, inner


def qualified(member: str, text: str) -> str:
    """An id, a path or a code reference as a federation spells it."""
    return f"{member}:{text}" if member else text


def dotted(reference: str) -> str:
    """`src/shop/cart.py::Cart.total` as `src.shop.cart.Cart.total`."""
    path, _, symbol = reference.partition("::")
    module = (path.rpartition(".")[0] or path).removesuffix("/__init__").replace("/", ".")
    return f"{module}.{symbol}" if symbol else module


def catalog_of(folder: str) -> ConceptId:
    return f"{folder}/index" if folder else "index"


def is_catalog(concept: ConceptId) -> bool:
    return concept == "index" or concept.endswith("/index")


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def parent_catalog(concept: ConceptId) -> ConceptId | None:
    """The catalog that lists a concept. The root catalog has none."""
    if concept == "index":
        return None
    folder = folder_of(concept)
    return catalog_of(folder_of(folder) if is_catalog(concept) else folder)
