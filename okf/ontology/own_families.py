"""The families that a bundle declares in its own `schemas/` folder. Their files are untrusted."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import msgspec

from okf.errors import InputError
from okf.format.problems import MIB
from okf.ontology.family import Family, decode_family

MAX_FAMILY_BYTES = 2 * MIB


def own_families(bundle_root: Path) -> Iterator[Family]:
    """Each `schemas/*.json` that names an `okf_family`. Other tools keep their JSON there too."""
    for path in sorted(bundle_root.glob("schemas/*.json")):
        if path.is_file() and path.resolve().is_relative_to(bundle_root.resolve()):
            data = _read(path)
            if b'"okf_family"' in data and not _is_other_json(data):
                yield _family(data, str(path))


def bad_family(file: str, cause: object) -> InputError:
    return InputError("bad-family", f"{file}: {cause}")


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(2 * MAX_FAMILY_BYTES).removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise bad_family(str(path), error.strerror) from None


def _is_other_json(data: bytes) -> bool:
    """True of sound JSON that only mentions the key, as a copy of the families' own schema does."""
    try:
        document = msgspec.json.decode(data)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return False
    return not isinstance(document, dict) or "okf_family" not in document


def _family(data: bytes, file: str) -> Family:
    if len(data) > MAX_FAMILY_BYTES:
        raise bad_family(file, f"over the limit of {MAX_FAMILY_BYTES // MIB} MiB for a family")
    try:
        family = decode_family(data, file)
        _check_schemas(family)
    except (UnicodeDecodeError, msgspec.DecodeError) as error:
        raise bad_family(file, error) from None
    except RecursionError:
        raise bad_family(file, "nested too deeply") from None
    return family


def _check_schemas(family: Family) -> None:
    for concept_type in family.types.values():
        for schema in concept_type.schemas:
            from okf.ontology.validators import schema_fault  # jsonschema is slow to import

            if fault := schema_fault(schema):
                raise bad_family(family.file, f"the schema of {concept_type.name} {fault}")
