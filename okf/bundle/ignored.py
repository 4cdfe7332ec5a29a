"""Which hand-written concepts Git ignores. Other clones lack them, so no committed catalog may list them."""

from collections.abc import Set
from pathlib import PurePosixPath

from okf.bundle.git import GitError, git_bytes
from okf.bundle.layout import checkout_around
from okf.bundle.walk import Listing


def ignored_paths(listing: Listing) -> Set[str]:
    """Files outside the code layer, and catalogs whether or not they exist yet."""
    layout = listing.layout
    layer = listing.layer() if layout.has_code else {}
    folders = [folder for folder, (_, rest) in listing.folders.items() if rest and folder not in layer]
    if not folders or not checkout_around(layout.root):
        return frozenset()
    above = {each for folder in folders for each in PurePosixPath(folder, "index.md").parents}
    paths = {*listing.paths(folders), *(str(folder / "index.md") for folder in above)}
    asked = "".join(f"./{path}\0" for path in paths).encode()  # a leading colon would be a pathspec's magic
    try:
        matched = git_bytes(layout.root, "check-ignore", "--no-index", "-z", "--stdin", stdin=asked)
        tracked = git_bytes(layout.root, "ls-files", "-z")
    except GitError:  # none is ignored, or Git is missing
        return frozenset()
    ignored = {path.removeprefix(b"./") for path in matched.split(b"\0")} - set(tracked.split(b"\0"))
    return {path.decode() for path in ignored}
