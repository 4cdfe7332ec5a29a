"""One Python file's facts."""

from okf.code.facts import Facts
from okf.code.languages.python.candidates import classes_by_key
from okf.code.languages.python.fixtures import fixture_keys
from okf.code.languages.python.imports import UNREADABLE
from okf.code.languages.python.modules import module_keys
from okf.code.languages.python.scopes import ClassDraft, Draft, Findings, FunctionDraft, Scope
from okf.code.languages.python.statements import run
from okf.code.languages.python.syntax import docstring, parse
from okf.code.languages.python.terms import (
    UNKNOWN,
    Attribute,
    ClassShape,
    ConstantShape,
    Element,
    FunctionShape,
    Receiver,
    Shape,
    Surface,
    Term,
    Uses,
    bounded,
    either,
    is_nested,
    sequence_of,
)
from okf.code.languages.syntax import error_line


def extract(path: str, source: bytes) -> Facts:
    root = parse(source)
    file = Findings(path, source)
    file.waiting.append((Scope(file, "module"), root))
    while file.waiting:
        run(*file.waiting.popleft())

    spans = sorted(file.spans, key=lambda span: span.first)
    names = dict.fromkeys(span.name for span in spans)
    symbols = tuple(file.symbols[name] for name in names)
    shapes = {name: _shape(draft) for name, draft in file.drafts.items()}
    surface = _surface(file, shapes)
    return Facts(
        doc=docstring(source, root),
        symbols=symbols,
        spans=tuple(spans),
        provides=(*module_keys(path), *surface.classes, *fixture_keys(surface)),
        surface=surface,
        uses=Uses(
            imports=list(file.imports),
            sites=file.sites,
            owners={name: list(file.owners.get(name, ())) for name in ("", *names)},
            tests=[symbol.name for symbol in symbols if symbol.type == "Test"],
            nested={name: shape for name, shape in shapes.items() if is_nested(name)},
        ),
        error_line=error_line(root),
    )


def _surface(file: Findings, shapes: dict[str, Shape]) -> Surface:
    is_readable = file.exported is not None and UNREADABLE not in file.exported
    definitions = {name: shape for name, shape in shapes.items() if not is_nested(name)}
    return Surface(
        names=file.names,
        definitions=definitions,
        stars=tuple(file.stars),
        exported=tuple(file.exported or ()) if is_readable else None,
        fixtures=file.fixtures,
        autouse=tuple(file.autouse),
        classes=classes_by_key(definitions),
    )


def _shape(draft: Draft) -> Shape:
    if isinstance(draft, FunctionDraft):
        return FunctionShape(_returned(draft), draft.is_property)
    if isinstance(draft, ClassDraft):
        return _class_shape(draft)
    return ConstantShape(bounded(either(draft.values)), draft.is_alias)


def _returned(draft: FunctionDraft) -> Term:
    returned = draft.declared
    if returned is UNKNOWN:
        returned = sequence_of(either(draft.yielded)) if draft.yielded else either(draft.returned)
    return bounded(Element(returned) if draft.is_fixture and draft.yielded else returned)


def _class_shape(draft: ClassDraft) -> ClassShape:
    attributes = {
        name: draft.declared.get(name) or bounded(either(values)) for name, values in draft.assigned.items()
    }
    if draft.is_dataclass:
        draft.members.setdefault("__init__", Attribute(Receiver(draft.name), "__post_init__"))
    return ClassShape(draft.bases, draft.members, attributes, draft.is_protocol, draft.metaclass)
