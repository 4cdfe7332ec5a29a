"""The method that a call on a receiver of unknown type most likely means."""

import re

from okf.code.languages.typescript import terms
from okf.code.languages.typescript.outline import is_test_file
from okf.code.project import Project

MAX_FILES = 50

# Methods of the language's, the browser's and Node's own types.
_BUILTIN = """
    at concat copyWithin entries every fill filter find findIndex findLast findLastIndex flat flatMap
    forEach includes indexOf join keys lastIndexOf map pop push reduce reduceRight reverse shift slice some
    sort splice toReversed toSorted unshift values charAt charCodeAt codePointAt endsWith localeCompare
    match matchAll normalize padEnd padStart repeat replace replaceAll search split startsWith substr
    substring toLowerCase toUpperCase trim trimEnd trimStart toFixed toPrecision toString toLocaleString
    toJSON valueOf constructor hasOwnProperty isPrototypeOf call apply bind then catch finally next return
    throw add clear delete get has set exec test getTime getDate getDay getFullYear getHours getMinutes
    getMonth getSeconds toISOString addEventListener removeEventListener dispatchEvent preventDefault
    stopPropagation querySelector querySelectorAll getAttribute setAttribute removeAttribute hasAttribute
    appendChild removeChild insertBefore replaceChild cloneNode createElement getElementById
    getBoundingClientRect getContext contains closest matches append remove focus blur click getItem setItem
    removeItem postMessage json text abort on once off emit addListener removeListener removeAllListeners
    pipe write end destroy getHeader setHeader removeHeader writeHead log warn error info debug
"""
BUILTIN_METHODS = frozenset(_BUILTIN.split())


def guess_method(project: Project, path: str, name: str, receiver: str) -> tuple[str, str] | None:
    """The only method of this name in a class that the receiver is named after, or else in the project.

    The second holds only for a name of several words: too many outside types have a `send` or a `render`.
    """
    files = project.providers(terms.method_key(name))
    if name in BUILTIN_METHODS or len(files) > MAX_FILES:
        return None
    found = [
        (file, method)
        for file in files
        if (file == path or not is_test_file(file)) and (surface := project.surface(file, terms.Surface))
        for method in surface.methods[name]
    ]
    namesakes = [
        (file, method) for file, method in found if _words(method.split(".")[-2]) == _words(receiver)
    ]
    if len(namesakes) == 1:
        return namesakes[0]
    return found[0] if len(found) == 1 and re.search(r"[a-z][A-Z]|_", name) else None


def _words(name: str) -> str:
    return name.strip("_$#").lower()
