"""Kubernetes manifests: ingress to service to workload to image."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from okf.capture.architecture.hosts import arguments_of, hosts_in
from okf.capture.architecture.images import Images, role_of
from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs, UnusableError
from okf.capture.shapes import Table, items, table, text, yaml_tables

_TYPES = {
    **dict.fromkeys(("Deployment", "StatefulSet", "DaemonSet", "Pod", "Rollout"), "Deployment"),
    **dict.fromkeys(("Job", "CronJob"), "Job"),
    **dict.fromkeys(("Ingress", "HTTPRoute"), "LoadBalancer"),
    "Service": "Service",
    "ConfigMap": "ConfigMap",
    "Secret": "SecretStore",
    "PersistentVolumeClaim": "Volume",
}
# Keys under which one object names another: the kind that it names, and the key that holds the name.
_NAMING = {
    **dict.fromkeys(("configMap", "configMapRef", "configMapKeyRef"), ("ConfigMap", "name")),
    **dict.fromkeys(("secretRef", "secretKeyRef"), ("Secret", "name")),
    **dict.fromkeys(("service", "backendRefs"), ("Service", "name")),
    "backend": ("Service", "serviceName"),
    "secret": ("Secret", "secretName"),
    "persistentVolumeClaim": ("PersistentVolumeClaim", "claimName"),
}
_IS_MANIFEST = re.compile(r"^apiVersion:", re.MULTILINE)


class _Object(NamedTuple):
    fact: Fact
    kind: str
    namespace: str
    document: Table

    @property
    def pod(self) -> Table:
        spec = table(self.document, "spec", "jobTemplate", "spec") or table(self.document, "spec")
        return self.document if self.kind == "Pod" else table(spec, "template")

    @property
    def containers(self) -> list[object]:
        return items(self.pod, "spec", "containers") + items(self.pod, "spec", "initContainers")


def read(inputs: Inputs, harvest: Harvest, images: Images) -> None:
    objects = [
        each for path in inputs.matching("*.yaml", "*.yml") for each in _objects(inputs, harvest, path)
    ]
    named = {(each.namespace, each.kind, each.fact.title): each for each in reversed(objects)}
    workloads: dict[tuple[str, str, str], list[_Object]] = {}
    for each in objects:
        for label, value in table(each.pod, "metadata", "labels").items():
            workloads.setdefault((each.namespace, label, str(value)), []).append(each)
    for each in objects:
        used = [
            named[key]
            for kind, name in _references(each.document)
            if (key := (each.namespace, kind, name)) in named
        ]
        for other in used:
            each.fact.tie("routes_to" if other.kind == "Service" else "uses", other.fact)
        if each.kind == "Service":
            _select(each, workloads)
        for image in (text(container, "image") for container in each.containers):
            images.want(each.fact, "runs_in", image)
            each.fact.fields["role"] = each.fact.fields.get("role") or role_of(image)
        for host in hosts_in(_settings(each, used)):
            name, namespace, *_ = [*host.split(".")[:2], each.namespace]
            target = named.get(("" if namespace == "default" else namespace, "Service", name))
            each.fact.tie("connects_to", target.fact if target else None, inferred=True)


def _objects(inputs: Inputs, harvest: Harvest, path: str) -> list[_Object]:
    try:
        source = inputs.text(path)
    except (OSError, UnusableError):  # it cannot be told from any other YAML file
        return []
    found = []
    if _IS_MANIFEST.search(source) and "kind:" in source:
        with harvest.reading(path):
            if "{{" in source and "/templates/" in f"/{path}":
                raise UnusableError("a Helm template; commit the output of `helm template` to capture it")
            for document in (
                inner for whole in yaml_tables(source) for inner in items(whole, "items") or [whole]
            ):
                kind, name = text(document, "kind"), text(document, "metadata", "name")
                if kind in _TYPES and name:
                    namespace = text(document, "metadata", "namespace")
                    namespace = "" if namespace == "default" else namespace
                    fact = harvest.fact(_TYPES[kind], name, path, key=f"k8s {kind} {namespace} {name}")
                    fact.fields |= {"kind": kind, "namespace": namespace}
                    found.append(_Object(fact, kind, namespace, document))
    return found


def _references(value: object) -> Iterator[tuple[str, str]]:
    for key, inner in value.items() if isinstance(value, dict) else ():
        for entry in inner if isinstance(inner, list) else [inner]:
            if key in _NAMING and (name := text(entry, _NAMING[key][1])):
                yield _NAMING[key][0], name
            yield from _references(entry)


def _select(service: _Object, workloads: dict[tuple[str, str, str], list[_Object]]) -> None:
    selector = table(service.document, "spec", "selector")
    having = [
        {each.fact for each in workloads.get((service.namespace, label, str(value)), ())}
        for label, value in selector.items()
    ]
    for workload in set.intersection(*having) if having else ():
        service.fact.tie("routes_to", workload)


def _settings(workload: _Object, used: list[_Object]) -> Iterator[tuple[str, str]]:
    for container in workload.containers:
        yield from ((text(each, "name"), text(each, "value")) for each in items(container, "env"))
        yield from arguments_of(container, "command", "args")
    for config in (each for each in used if each.kind == "ConfigMap"):
        yield from ((key, str(value)) for key, value in table(config.document, "data").items())
