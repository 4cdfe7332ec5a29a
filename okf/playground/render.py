"""From facts to pages, each one file that needs no other."""

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from importlib import resources
from string import Template
from typing import NamedTuple

import msgspec

from okf.playground.facts import Facts


class Page(NamedTuple):
    """`sections` are the fields of `Facts` that it needs, and `scripts` what it needs before its own."""

    title: str
    sections: tuple[str, ...]
    scripts: tuple[str, ...] = ()


PAGES = {
    "index": Page("Overview", ("health",)),
    "graph": Page("Graph", ("edges", "texts"), ("edges", "prose", "panel", "scenes", "canvas")),
    "pack": Page("Pack", ("edges", "around", "packing"), ("edges", "pack-walk")),
    "impact": Page("Impact", ("edges", "around"), ("edges", "impact-walk")),
    "ontology": Page("Ontology", ("vocabulary",)),
    "trace": Page("Trace", ("traces",)),
}
_SHARED_SCRIPTS = ("dom", "address", "concepts", "cards", "search", "shell")
_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"


def render(bundles: Sequence[Facts]) -> dict[str, bytes]:
    """Each page by its file name. With several bundles, each page has a menu of them."""
    names = [name for name in PAGES if name != "trace" or any(facts.traces for facts in bundles)]
    return {f"{name}.html": _page(name, names, bundles).encode() for name in names}


def _page(name: str, names: Iterable[str], bundles: Sequence[Facts]) -> str:
    page = PAGES[name]
    style = _web("base.css") + _web(f"{name}.css")
    own = "\n".join(_web(f"{script}.js") for script in (*_SHARED_SCRIPTS, *page.scripts, name))
    scripts = [*([_layout_library()] if "canvas" in page.scripts else []), f'"use strict";\n{own}']
    links = (
        f'<a href="{other}.html"{" aria-current=page" * (other == name)}>{PAGES[other].title}</a>'
        for other in names
    )
    return Template(_web("page.html")).substitute(
        title=page.title,
        policy=f"{_POLICY}; style-src {_digest(style)}; script-src {' '.join(map(_digest, scripts))}",
        style=style,
        links="\n".join(links),
        main=_web(f"{name}.html"),
        names=_inert_json([facts.about.name for facts in bundles]),
        facts="\n".join(_facts_element(facts, page) for facts in bundles),
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )


def _facts_element(facts: Facts, page: Page) -> str:
    held = {section: getattr(facts, section) for section in ("about", "concepts", *page.sections)}
    return f'<script type="application/json" class="facts">{_inert_json(held)}</script>'


def _inert_json(value: object) -> str:
    """Without a `<`, nothing can end the element that holds it."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _web(name: str) -> str:
    return (resources.files("okf.playground") / "web" / name).read_text(encoding="utf-8")


def _layout_library() -> str:
    """dagre, after its licence and those of what it bundles, which only the full file has."""
    folder = resources.files("xstatic.pkg.dagre") / "data"
    full, small = ((folder / name).read_text(encoding="utf-8") for name in ("dagre.js", "dagre.min.js"))
    comments = re.findall(r"^/\*.*?\*/", full, re.DOTALL | re.MULTILINE)
    return "\n".join(
        ["/* dagre, with graphlib and Lo-Dash */", *(c for c in comments if "Copyright" in c), small]
    )
