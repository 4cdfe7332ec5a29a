"""Write gen/data/NAME.json, the playground's facts, for each bundle in bundles/.

These files are committed, so they hold nothing that an edit to a function's body would change, and of a
large code layer only the source files that written knowledge points at.
"""

from pathlib import Path

from committed import ROOT, keep

from okf.bundle.layout import Layout, find_layout, layout_around
from okf.playground.extract import extract
from okf.playground.facts import encode_facts
from okf.query.view import ReadOptions, open_view

MAX_CODE_CONCEPTS = 500


def excerpt(layout: Layout) -> tuple[str, ...]:
    """The globs that confine the bundle, if it needs any."""
    with open_view(layout) as view:
        nodes = {node.id: node for node in view.graph.all_nodes()}
        written = [node.id for node in nodes.values() if not node.code and node.type != "Catalog"]
        paths = sorted({nodes[edge.target].path for edge in view.graph.edges_from(written)} - {""})
    if sum(bool(node.code) for node in nodes.values()) <= MAX_CODE_CONCEPTS:
        return ()
    return f"{layout.prefix}/**", f"!{layout.prefix}/{layout.site.code_dir}/**", *paths


def facts_of(folder: Path) -> bytes:
    layout = find_layout(folder)
    flags = [] if layout.root == layout_around(ROOT).root else ["--bundle", f"bundles/{folder.name}"]
    with open_view(layout, ReadOptions(only=excerpt(layout))) as view:
        return encode_facts(extract(view, name=folder.name, flags=flags, live=False))


def files() -> dict[str, bytes]:
    bundles = (folder for folder in (ROOT / "bundles").iterdir() if folder.is_dir())
    return {f"gen/data/{folder.name}.json": facts_of(folder) for folder in bundles}


if __name__ == "__main__":
    keep(files, "gen/data/*.json")
