"""YAML text to JSON values, from the events of PyYAML's C parser.

PyYAML's own composer recurses in C without a limit and its constructor guesses types by YAML 1.1,
so the values are built here, where depth and the growth of aliases are checked as they happen.
"""

from collections.abc import Callable
from typing import Any

from yaml import MarkedYAMLError
from yaml._yaml import CParser
from yaml.events import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent
from yaml.reader import ReaderError

from okf.format.problems import MAX_FRONTMATTER_BYTES, MAX_FRONTMATTER_DEPTH, MIB
from okf.format.yaml_scalars import field_name, may_be_typed, plain_value

_TYPED_TAGS = frozenset(f"tag:yaml.org,2002:{name}" for name in ("bool", "int", "float", "null"))


class BadYamlError(Exception):
    """The cause, and its offset in the YAML text."""

    code = "bad-yaml"

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


class YamlLimitError(BadYamlError):
    code = "limit-exceeded"


def event_source(text: str) -> Callable[[], Any]:
    """A function that returns the next event of `text`, starting with that of its first value."""
    if text.startswith("\ufeff"):  # the parser would skip it without counting it in the offsets
        text = f"\n{text[1:]}"
    next_event: Callable[[], Any] = CParser(text).get_event
    next_event()
    next_event()
    return next_event


class YamlReader:
    """Reads mappings. Anchors carry over from one `read` to the next."""

    def __init__(self) -> None:
        self.duplicates: list[tuple[str, int]] = []  # each repeated key, and its offset
        self._anchors: dict[str, Any] = {}
        self._extents: dict[str, tuple[int, int]] = {}
        self._size = 0

    def read(self, text: str) -> dict[str, Any]:
        self._size += len(text)
        try:
            self._next = event_source(text)
            return self._document()
        except MarkedYAMLError as error:
            if "nesting depth" in (error.problem or ""):  # newer libyaml looks ahead to a limit of its own
                raise _too_deep(error.problem_mark) from None
            # An unclosed quote or a stray line is noticed only later, but starts at the context.
            starts_earlier = "scanning" in (error.context or "") or "flow" in (error.context or "")
            mark = error.context_mark if starts_earlier else error.problem_mark
            cause = " ".join(filter(None, [error.problem, error.context]))
            raise BadYamlError(cause, mark.index if mark else 0) from None
        except ReaderError as error:
            offset = len(text.encode()[: error.position].decode(errors="ignore"))
            raise BadYamlError(error.reason, offset) from None
        except UnicodeDecodeError:
            raise BadYamlError("a `!` tag holds an escape that is not UTF-8", 0) from None

    def _document(self) -> dict[str, Any]:
        first = self._next()
        if first is None:
            return {}
        if type(first) is not MappingStartEvent:
            raise BadYamlError("expected `key: value` lines", _offset(first))
        fields = self._mapping("", 1)
        self._next()
        last = self._next()
        if self._next() is not None:
            raise BadYamlError("found a second document", _offset(last))
        return fields

    def _value(self, event: Any, key: str, depth: int) -> Any:
        kind = type(event)
        value: Any
        if kind is ScalarEvent:
            value = event.value
            if may_be_typed(value) and (event.implicit[0] or event.tag in _TYPED_TAGS):
                value = plain_value(value, key)
        elif kind is AliasEvent:
            return self._alias(event, depth)
        elif depth >= MAX_FRONTMATTER_DEPTH:
            raise _too_deep(event.start_mark)
        elif kind is MappingStartEvent:
            value = self._mapping(key, depth + 1)
        else:
            value = []
            while type(item := self._next()) is not SequenceEndEvent:
                value.append(self._value(item, key, depth + 1))
        if event.anchor:
            self._anchors[event.anchor] = value
            self._extents.pop(event.anchor, None)
        return value

    def _mapping(self, parent: str, depth: int) -> dict[str, Any]:
        next_event = self._next
        mapping: dict[str, Any] = {}
        inherited: list[dict[str, Any]] = []
        while type(event := next_event()) is ScalarEvent:
            key = field_name(event.value) if depth == 1 else event.value
            if key in mapping:
                self.duplicates.append((key, _offset(event)))
            item = next_event()
            if key == "<<" and event.implicit[0]:
                inherited += _mappings(self._value(item, parent, depth), item)
            elif type(item) is ScalarEvent and not item.anchor and not may_be_typed(item.value):
                mapping[key] = item.value  # nearly every value: worth sparing the call
            else:
                is_link_end = parent == "links" and key == "target"
                mapping[key] = self._value(item, "to" if is_link_end else key, depth)
        if type(event) is not MappingEndEvent:
            raise BadYamlError("a key must be plain text", _offset(event))
        if inherited:  # the first mapping to have a key wins
            return {key: value for each in [*reversed(inherited), mapping] for key, value in each.items()}
        return mapping

    def _alias(self, event: Any, depth: int) -> Any:
        name = event.anchor
        if name not in self._anchors:
            raise BadYamlError(f"*{name} names no anchor above it", _offset(event))
        if name not in self._extents:
            self._extents[name] = _extent(self._anchors[name])
        size, height = self._extents[name]
        self._size += size
        if self._size > MAX_FRONTMATTER_BYTES:
            message = f"YAML aliases expand past the limit of {MAX_FRONTMATTER_BYTES // MIB} MiB"
            raise YamlLimitError(message, _offset(event))
        if depth + height > MAX_FRONTMATTER_DEPTH:
            raise _too_deep(event.start_mark)
        return self._anchors[name]


def _offset(event: Any) -> int:
    return int(event.start_mark.index)


def _too_deep(mark: Any) -> YamlLimitError:
    message = f"the frontmatter is nested past the limit of {MAX_FRONTMATTER_DEPTH} levels"
    return YamlLimitError(message, mark.index)


def _mappings(value: Any, event: Any) -> list[dict[str, Any]]:
    """What a `<<` key brings in."""
    mappings = value if isinstance(value, list) else [value]
    if not all(isinstance(mapping, dict) for mapping in mappings):
        raise BadYamlError("`<<` merges only mappings", _offset(event))
    return mappings


def _extent(value: Any) -> tuple[int, int]:
    """About how many characters `value` takes when written out, and how many levels."""
    if not isinstance(value, dict | list):
        return len(str(value)) + 2, 0
    size, height = 2, 0
    for item in [*value, *value.values()] if isinstance(value, dict) else value:
        item_size, item_height = _extent(item)
        size, height = size + item_size, max(height, item_height)
    return size, height + 1
