"""A bundle of which a sparse checkout holds only a part."""

from pathlib import Path

from okf.bundle.git import git, git_bytes
from okf.bundle.layout import Layout, checkout_around
from okf.errors import RefusedError


def refuse_part_of_bundle(layout: Layout) -> None:
    """A writer would take the rest for deleted: drop it from the catalogs, miss its links, write over it."""
    if _lacks_concepts(layout.root):
        folder = layout.root.relative_to(checkout_around(layout.root) or layout.root).as_posix()
        message = f"only a part of {layout.root} is checked out. Run `git sparse-checkout add {folder}`"
        raise RefusedError("sparse", f"{message} at the repository's root first")


def check_out_bundle(worktree: Path, bundle: str) -> None:
    """A new worktree is as sparse as the checkout that it was made from."""
    if _is_sparse(worktree):
        git(worktree, "sparse-checkout", *(("add", "--", bundle) if bundle else ("disable",)))


def _lacks_concepts(root: Path) -> bool:
    if not ((checkout := checkout_around(root)) and _is_sparse(checkout)):
        return False
    listed = git_bytes(root, "ls-files", "-z", "-t").split(b"\0")
    return any(line.startswith(b"S ") and line.endswith(b".md") for line in listed)


def _is_sparse(checkout: Path) -> bool:
    """Most checkouts have no file of patterns, which spares every write a call to Git."""
    own = checkout / ".git"
    if own.is_file():
        own = checkout / own.read_text("utf-8", "surrogateescape").removeprefix("gitdir: ").rstrip("\r\n")
    has_patterns = (own / "info" / "sparse-checkout").is_file()
    return has_patterns and git(checkout, "config", "--bool", "--default=no", "core.sparseCheckout") == "true"
