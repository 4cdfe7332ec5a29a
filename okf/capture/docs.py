"""The repository's own Markdown pages, tied to the code that they name."""

import re

from okf.capture import adr
from okf.capture.agents.definitions import is_definition
from okf.capture.harvest import Harvest
from okf.capture.inputs import Inputs
from okf.capture.named import code_named
from okf.capture.pages import first_paragraph, page_at, page_paths
from okf.capture.producer import Capture, Gathered
from okf.format.record import text_of

CAPTURE = Capture("docs", (), ("documents",))

# These tell of the past, or are not about this code.
_NOT_DOCS = re.compile(
    r"(?i)(^|/)(change(log|s)|history|news|release[-_ ]?notes|licen[sc]e|code[-_]of[-_]conduct"
    r"|(issue|pull_request)_template|\.changeset|meetings|minutes|fixtures|testdata)[./]"
)


def _pages(inputs: Inputs) -> list[str]:
    records = set(adr.pages_in(inputs, adr.usual_folders(inputs)))
    pages = (path for path in page_paths(inputs) if path not in records)
    return [path for path in pages if not _NOT_DOCS.search(path) and not is_definition(path)]


def would_find(inputs: Inputs) -> bool:
    return inputs.layout.has_code and any("/" in path for path in _pages(inputs))


def gather(inputs: Inputs) -> Gathered:
    """A page that names no code gets no concept."""
    harvest = Harvest()
    for path in _pages(inputs):
        with harvest.reading(path):
            page = page_at(inputs, path)
            if named := list(code_named(inputs, path, page.blocks)):
                fact = harvest.fact("Document", page.title or path, path, key=path.rpartition(".")[0])
                sentences = (block for block in page.blocks if block.text.rstrip().endswith((".", ":", "!")))
                fact.description = text_of(page.fields.get("description")) or first_paragraph(sentences)
                for node, inferred in named:
                    fact.tie("documents", node, inferred=inferred)
    return Gathered(CAPTURE, harvest)
