"""Which module reads which file. Modules load on first use, since a warm read needs no grammar."""

from fnmatch import fnmatchcase
from importlib import import_module
from typing import cast

from okf.code.facts import Language

# language: (its module here, or "" where a file gets a concept but no symbols; its file name endings)
_LANGUAGES = {
    "python": ("python", ".py .pyi"),
    "typescript": ("typescript", ".ts .tsx .mts .cts"),
    "javascript": ("typescript", ".js .jsx .mjs .cjs"),
    "go": ("go", ".go"),
    "java": ("java", ".java"),
    "rust": ("rust", ".rs"),
    "c": ("by_name", ".c .h"),
    "cpp": ("by_name", ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .tpp"),
    "csharp": ("by_name", ".cs"),
    "ruby": ("by_name", ".rb .rake"),
    "ada": ("", ".adb .ads"),
    "assembly": ("", ".asm .s .S"),
    "astro": ("", ".astro"),
    "clojure": ("", ".clj .cljs .cljc"),
    "coffeescript": ("", ".coffee"),
    "crystal": ("", ".cr"),
    "cuda": ("", ".cu .cuh"),
    "cython": ("", ".pyx .pxd"),
    "dart": ("", ".dart"),
    "elixir": ("", ".ex .exs"),
    "elm": ("", ".elm"),
    "erlang": ("", ".erl .hrl"),
    "fortran": ("", ".f .f90 .f95 .F .F90"),
    "fsharp": ("", ".fs .fsi .fsx"),
    "gleam": ("", ".gleam"),
    "groovy": ("", ".groovy"),
    "haskell": ("", ".hs .lhs"),
    "julia": ("", ".jl"),
    "kotlin": ("", ".kt"),
    "lisp": ("", ".lisp .el .scm .rkt"),
    "lua": ("", ".lua"),
    "nim": ("", ".nim"),
    "objective-c": ("", ".m .mm"),
    "ocaml": ("", ".ml .mli"),
    "pascal": ("", ".pas"),
    "perl": ("", ".pl .pm"),
    "php": ("", ".php"),
    "powershell": ("", ".ps1 .psm1"),
    "r": ("", ".r .R"),
    "scala": ("", ".scala"),
    "shell": ("", ".sh .bash .zsh .fish"),
    "solidity": ("", ".sol"),
    "svelte": ("", ".svelte"),
    "swift": ("", ".swift"),
    "tcl": ("", ".tcl"),
    "visual-basic": ("", ".vb"),
    "vue": ("", ".vue"),
    "zig": ("", ".zig"),
}

# Files that steer resolution but get no concept: the module that reads them, by a glob of the file's name.
# A glob ends in fixed text, which lets `str.endswith` turn nearly every path away.
_MANIFESTS = {
    "go.mod": "go",
    "Cargo.toml": "rust",
    "package.json": "typescript",
    "tsconfig*.json": "typescript",
    "jsconfig.json": "typescript",
}

_BY_ENDING = {ending: name for name, (_, endings) in _LANGUAGES.items() for ending in endings.split()}
_MANIFEST_ENDINGS = tuple(glob.rpartition("*")[2] for glob in _MANIFESTS)


def language_of(path: str) -> str | None:
    """The name of a source file's language, or None for any other file."""
    dot = path.rfind(".")
    return _BY_ENDING.get(path[dot:]) if dot > 0 and path[dot - 1] != "/" else None


def is_manifest(path: str) -> bool:
    return path.endswith(_MANIFEST_ENDINGS) and _manifest_module(path) is not None


def reader_of(path: str) -> Language | None:
    """The module that extracts and resolves this source file or manifest, if there is one."""
    language = language_of(path)
    module = _LANGUAGES[language][0] if language else _manifest_module(path)
    return cast("Language", import_module(f"{__name__}.{module}")) if module else None


def _manifest_module(path: str) -> str | None:
    name = path.rpartition("/")[2]
    return next((module for glob, module in _MANIFESTS.items() if fnmatchcase(name, glob)), None)
