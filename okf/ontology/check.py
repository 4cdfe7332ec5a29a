"""Holds a concept's frontmatter to the base schema and to the schema of its type."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, ValidationError
from referencing.exceptions import Unresolvable

from okf.format.problems import Problem
from okf.ontology.ontology import ConceptType, Ontology
from okf.ontology.own_families import bad_family
from okf.ontology.validators import validator_of
from okf.shipped import shipped

_MAX_MESSAGE_LENGTH = 300


def check_fields(ontology: Ontology, fields: Mapping[str, Any]) -> Iterator[Problem]:
    """What is amiss, each at line 1. A missing `type` or `title` is left for the reader to report."""
    present = {key: value for key, value in fields.items() if value is not None}
    for key, validator in _base_validators().items():
        if key in present:
            yield from (_problem(error, key) for error in validator.iter_errors(present[key]))
    name = present.get("type")
    if not isinstance(name, str) or not name:
        return
    candidates = ontology.types_matching(name, str(present.get("family", "")), is_code="code" in present)
    if not candidates:
        yield Problem("info", "unknown-type", 1, f"no family has the type `{name}`")
        return
    outcomes = [(each, _type_problems(ontology, each, present)) for each in candidates]
    concept_type, problems = min(outcomes, key=lambda outcome: len(outcome[1]))
    yield from problems
    for wanted in concept_type.recommended:
        if present.keys().isdisjoint(wanted.split("|")):
            names = wanted.replace("|", "` or `")
            yield Problem("info", "missing-recommended", 1, f"`{names}` is recommended for the type {name}")


@cache
def _base_validators() -> dict[str, Draft202012Validator]:
    """One per field: most of jsonschema's time goes into stepping down from an object to its values."""
    base = msgspec.json.decode((shipped("schemas") / "base.json").read_bytes())
    return {key: validator_of(schema) for key, schema in base["properties"].items()}


@lru_cache(maxsize=1024)
def _type_validators(concept_type: ConceptType) -> list[Draft202012Validator]:
    return [validator_of(schema) for schema in concept_type.schemas]


def _type_problems(ontology: Ontology, concept_type: ConceptType, fields: dict[str, Any]) -> list[Problem]:
    try:
        validators = _type_validators(concept_type)
        return [_problem(error) for validator in validators for error in validator.iter_errors(fields)]
    except (Unresolvable, RecursionError):
        cause = f"the schema of {concept_type.name} has a `$ref` that leads nowhere, or in a circle"
        raise bad_family(ontology.families[concept_type.family].file, cause) from None


def _problem(error: ValidationError, *parents: str) -> Problem:
    field = ".".join(map(str, [*parents, *error.absolute_path]))
    message = error.message
    if error.validator == "pattern" and isinstance(error.schema, Mapping) and "description" in error.schema:
        message = f"{error.instance!r} is not {error.schema['description']}"
    if len(message) > _MAX_MESSAGE_LENGTH:  # it starts with the value, however long that is
        message = f"{message[: _MAX_MESSAGE_LENGTH // 3]} ... {message[-_MAX_MESSAGE_LENGTH // 2 :]}"
    return Problem("warning", "schema", 1, f"`{field}`: {message}" if field else message)
