"""The keys by which Rust files find one another. A type is known in them by its last name as written."""

from posixpath import basename, dirname, join, normpath

from okf.code.languages.typed.forms import Declaration

ANY_TYPE = "*"  # of an `impl` for a type parameter


def impl_key(type: str, member: str = "") -> str:
    """Of a file that gives a type this member, or without one a trait. Its declarations use the same key."""
    return f"rust-impl:{type}.{member}" if member else f"rust-impl:{type}"


def macro_key(name: str) -> str:
    return f"rust-macro:{name}"


def parent_key(path: str) -> str:
    """Of a file with a `mod` that may mean the file at `path`."""
    return f"rust-parent:{path}"


def module_files(path: str, module: Declaration) -> list[str]:
    """Where the file of a `mod` may be, likeliest first.

    Only Cargo knows whether `path` is the root of a crate, so its own folder is always a candidate.
    """
    *inline, name = module.name.split(".")
    folders = [dirname(path)]
    if basename(path) not in ("mod.rs", "lib.rs", "main.rs") and (inline or not module.file):
        folders.insert(0, path.removesuffix(".rs"))
    names = [module.file] if module.file else [f"{name}.rs", f"{name}/mod.rs"]
    return [normpath(join(folder, *inline, name)) for folder in folders for name in names]
