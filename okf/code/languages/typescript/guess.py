"""Which methods a call on a receiver of unknown type may be guessed to mean."""

from operator import itemgetter

from okf.code.languages.guessing import likeliest_method
from okf.code.languages.paths import may_hold_tests
from okf.code.languages.typescript import terms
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
    files = project.providers(terms.method_key(name))
    if name in BUILTIN_METHODS or len(files) > MAX_FILES:
        return None
    found = [
        (file, method)
        for file in files
        if (file == path or not may_hold_tests(file)) and (surface := project.surface(file, terms.Surface))
        for method in surface.methods[name]
    ]
    # A plain function can be a method too, as in `export default { save }`. It is a rival, never the answer.
    rivals = [("", name)] if project.providers(terms.function_key(name)) else []
    target = likeliest_method(found + rivals, receiver, itemgetter(1))
    return None if target in rivals else target
