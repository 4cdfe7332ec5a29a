"""jsonschema, set up so that a schema can reach nothing outside itself."""

from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from referencing import Registry

from okf.ontology.family import JsonSchema


def validator_of(schema: JsonSchema) -> Draft202012Validator:
    return Draft202012Validator(schema, registry=Registry())  # the default registry fetches addresses


def schema_fault(schema: JsonSchema) -> str | None:
    """Why `schema` cannot be used, as the rest of a sentence about it."""
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        return f"is not a JSON Schema: {error.message} at {error.json_path}"
    for reference in _references(schema):
        if not reference.startswith("#"):
            return f"refers to {reference}, but may refer only to its own parts (`#/...`)"
    return None


def _references(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (value[key] for key in ("$ref", "$dynamicRef") if isinstance(value.get(key), str))
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _references(item)
