"""Compose files. Those in one folder describe the same services."""

from collections.abc import Iterator
from posixpath import dirname

from okf.capture.architecture.hosts import arguments_of, hosts_in
from okf.capture.architecture.images import Images, role_of
from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs, UnusableError
from okf.capture.shapes import Table, at, items, strings, table, text, yaml_table
from okf.code.languages.paths import inside

FILES = tuple(
    f"{name}.{end}" for name in ("compose", "compose[.-]*", "docker-compose*") for end in ("yml", "yaml")
)


def read(inputs: Inputs, harvest: Harvest, images: Images) -> None:
    defined: list[tuple[Fact, str, Table]] = []
    services: dict[tuple[str, str], Fact] = {}
    for path in sorted(inputs.matching(*FILES), key=len):  # the base file before its overrides
        with harvest.reading(path):
            listed = yaml_table(inputs.text(path)).get("services") or {}
            if not isinstance(listed, dict):
                raise UnusableError("`services` must hold each service under its name")
            for name in listed:
                service = _extended(listed, name)
                fact = harvest.fact("Service", name, path, key=f"{dirname(path)} {name}".strip())
                defined.append((fact, dirname(path), service))
                services[dirname(path), name] = fact
                for alias in filter(None, _aliases(service)):
                    services.setdefault((dirname(path), alias), fact)
    for fact, folder, service in defined:
        _tie_to_code(fact, folder, service, inputs, images)
        linked = [
            str(link).partition(":")[0] for link in items(service, "links") + items(service, "volumes_from")
        ]
        linked += text(service, "network_mode").split("service:")[1:]
        for name in (*map(str, items(service, "depends_on")), *linked):
            fact.tie("depends_on", services.get((folder, name)))
        for host in hosts_in([*_environment(service), *arguments_of(service, "command")]):
            fact.tie("connects_to", services.get((folder, host)), inferred=True)


def _extended(listed: Table, name: str) -> Table:
    """A service with what it inherits from others of its file."""
    service: Table = {}
    seen = set()
    while name in listed and name not in seen:
        seen.add(name)
        service, base = table(listed, name) | service, at(listed, name, "extends")
        name = "" if text(base, "file") else text(base) or text(base, "service")
    return service


def _aliases(service: Table) -> list[str]:
    on_networks = strings([at(network, "aliases") for network in table(service, "networks").values()])
    return [text(service, "container_name"), text(service, "hostname"), *on_networks]


def _tie_to_code(fact: Fact, folder: str, service: Table, inputs: Inputs, images: Images) -> None:
    name = text(service, "image")
    fact.fields = {"kind": "compose", "role": role_of(name) or fact.fields.get("role")}
    if at(service, "build") is None:
        images.want(fact, "runs_in", name)
    else:
        context = inside(folder, text(service, "build") or text(service, "build", "context") or ".")
        image = images.built(
            inside(context, text(service, "build", "dockerfile") or "Dockerfile"), context, name
        )
        fact.tie("runs_in" if image else "depends_on", image or inputs.code(context))
        images.runners.append((fact, context))
    for volume in items(service, "volumes"):
        mounted = text(volume).partition(":")[0] or text(volume, "source")
        fact.tie("depends_on", inputs.code(inside(folder, mounted)) if mounted.startswith(".") else None)


def _environment(service: Table) -> Iterator[tuple[str, str]]:
    for key in items(service, "environment"):
        name, _, value = str(key).partition("=")
        yield name, value or text(service, "environment", name)
