"""OpenAPI and Swagger documents: a contract, its endpoints, and the functions that serve them."""

import re

import msgspec

from okf.capture.architecture.images import Images
from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs, UnusableError
from okf.capture.shapes import Table, table, text, yaml_table
from okf.format.model import Node
from okf.format.names import by_symbol

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
_NAMED = re.compile(r"(?:openapi|swagger)[^/]*$", re.IGNORECASE)
_VERSION = re.compile(
    r"""(?:^[ \t]*|[{,][ \t]*)["']?(?:openapi|swagger)["']?\s*:\s*["']?[23]\.""", re.MULTILINE
)


def read(inputs: Inputs, harvest: Harvest, images: Images) -> None:
    for path in inputs.matching("*.yaml", "*.yml", "*.json"):
        try:
            source = inputs.text(path)
        except (OSError, UnusableError) as error:
            if _NAMED.search(path):  # else it cannot be told from any other file
                harvest.skip(path, str(error))
            continue
        if ("openapi" in source or "swagger" in source) and _VERSION.search(source):
            with harvest.reading(path):
                document = msgspec.json.decode(source) if path.endswith(".json") else yaml_table(source)
                if table(document, "paths"):
                    _tie_to_services(_contract(inputs, harvest, path, document), images)


def _contract(inputs: Inputs, harvest: Harvest, path: str, document: Table) -> Fact:
    contract = harvest.fact(
        "ApiContract", text(document, "info", "title") or path, path, key=path.rpartition(".")[0]
    )
    contract.description = text(document, "info", "description")
    for route, operations in table(document, "paths").items():
        for method in (method for method in _METHODS if method in table(operations)):
            title, operation = f"{method.upper()} {route}", operations[method]
            endpoint = harvest.fact("Endpoint", title, path, key=f"{contract.title} {title}")
            endpoint.description = text(operation, "summary") or text(operation, "description")
            endpoint.tie("served_by", _handler(inputs, text(operation, "operationId")), inferred=True)
            contract.tie("contains", endpoint)
    return contract


def _handler(inputs: Inputs, operation: str) -> Node | None:
    """The one function that is named for an operation."""
    name = operation.rpartition(".")[2]
    spellings = [by_symbol(name), by_symbol(re.sub(r"(?<=[a-z0-9])(?=[A-Z])|-", "_", name))]
    found = [node for node in inputs.graph.meant_by(spellings) if node.type in ("Function", "Method")]
    return found[0] if len(found) == 1 else None


def _tie_to_services(contract: Fact, images: Images) -> None:
    """A contract is served by what is built from the nearest folder around it."""
    around = [
        (fact, folder)
        for fact, folder in images.runners
        if not folder or contract.source.startswith(folder + "/")
    ]
    nearest = max((folder for _, folder in around), key=len, default=None)
    for fact, folder in around:
        fact.tie("exposes_api", contract if folder == nearest else None, inferred=True)
