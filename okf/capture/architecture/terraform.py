"""Terraform: each folder is a stack, and each resource depends on those that its arguments refer to."""

import re
from collections.abc import Iterator
from importlib.util import find_spec
from posixpath import dirname

from okf.capture.architecture.images import Images
from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs, UnusableError
from okf.capture.shapes import Table, items, strings, table, text
from okf.code.languages.paths import inside

# The first pattern that ends a resource type's name gives its concept's type.
_TYPES = {
    "Database": "db_instance|rds_cluster|dynamodb_table|database_instance|sql\\w*_(server|database)",
    "Cache": "elasticache_(cluster|replication_group)|redis_(instance|cache)",
    "ObjectStorage": "_bucket|storage_account",
    "MessageQueue": "_queue|mq_broker",
    "Topic": "_topic",
    "ServerlessFunction": "lambda_function|cloudfunctions2?_function|function_app",
    "Service": "ecs_service|cloud_run(_v2)?_service|apprunner_service|container_app",
    "Cluster": "_cluster",
    "Vpc": "_vpc|compute_network|virtual_network",
    "Subnet": "_subnet(work)?",
    "SecurityGroup": "security_group|_firewall",
    "LoadBalancer": "_[ae]?lb",
    "IamRole": "iam_role",
    "IamPolicy": "iam_(role_)?policy",
    "SecretStore": "_secret|key_vault",
    "EncryptionKey": "kms_(crypto_)?key",
    "DnsZone": "_zone",
    "Cdn": "cloudfront_distribution",
    "Component": "",
}
_REFERENCE = re.compile(r"(?<![\w.-])(?:data\.)?[a-z]\w*\.[A-Za-z_][\w-]*")

_Blocks = dict[str, tuple[Fact | None, object]]  # by address; locals and data sources are no concepts


def read(inputs: Inputs, harvest: Harvest, images: Images) -> None:
    stacks: dict[str, _Blocks] = {}
    for path in inputs.matching("*.tf"):
        if not find_spec("hcl2"):
            harvest.failed.add(path)
            harvest.skip(
                path, "Terraform needs python-hcl2. In your clone of okf: pip install '.[terraform]'"
            )
            continue
        with harvest.reading(path):
            blocks = dict(_blocks(harvest, path, _parsed(inputs.text(path, 2 << 20))))
            _stack(harvest, path)
            stacks.setdefault(dirname(path), {}).update(blocks)
    for folder, blocks in stacks.items():
        for fact, body in blocks.values():
            if fact:
                _stack(harvest, fact.source).tie("provisions", fact)
                _tie(fact, body, blocks)
                source, image = text(body, "source").strip('"'), text(body, "image_uri").strip('"')
                if source.startswith(".") and inside(folder, source) in stacks:
                    fact.tie("depends_on", _stack(harvest, inside(folder, source + "/main.tf")))
                images.want(fact, "runs_in", "" if "$" in image else image)


def _parsed(source: str) -> Table:
    import hcl2
    from lark import LarkError

    try:
        return table(hcl2.loads(source + "\n"))
    except (LarkError, RuntimeError) as error:  # its message quotes the file, which may hold a secret
        line = getattr(error, "line", None)
        raise UnusableError(f"line {line}: " * bool(line) + "not valid HCL") from None


def _stack(harvest: Harvest, file: str) -> Fact:
    return harvest.fact("InfrastructureStack", f"Terraform in {dirname(file) or 'the root'}", file)


def _labelled(value: object) -> Iterator[tuple[str, object]]:
    for block in value if isinstance(value, list) else [value]:
        yield from (
            (label.strip('"'), body) for label, body in table(block).items() if not label.startswith("__")
        )


def _blocks(harvest: Harvest, path: str, file: Table) -> Iterator[tuple[str, tuple[Fact | None, object]]]:
    def fact(kind: str, address: str) -> Fact:
        return harvest.fact(kind, address, path, key=f"tf {dirname(path)} {address}")

    for kind, named in _labelled(items(file, "resource")):
        concept_type = next(name for name, pattern in _TYPES.items() if re.search(f"({pattern})$", kind))
        yield from (
            (f"{kind}.{name}", (fact(concept_type, f"{kind}.{name}"), body))
            for name, body in _labelled(named)
        )
    for kind, named in _labelled(items(file, "data")):
        yield from ((f"data.{kind}.{name}", (None, body)) for name, body in _labelled(named))
    for name, body in _labelled(items(file, "module")):
        yield f"module.{name}", (fact("TerraformModule", f"module.{name}"), body)
    yield from ((f"local.{name}", (None, body)) for name, body in _labelled(items(file, "locals")))


def _tie(fact: Fact, body: object, blocks: _Blocks) -> None:
    todo, seen = [body], set()
    while todo:
        for address in (
            found for value in strings(todo.pop()) if "${" in value for found in _REFERENCE.findall(value)
        ):
            if address in blocks and address not in seen:
                seen.add(address)
                other, inner = blocks[address]
                fact.tie("depends_on", other)
                todo += [] if other else [inner]
