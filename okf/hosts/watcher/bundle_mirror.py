"""A bundle's listing, kept current by looking again only where something has happened."""

import os

from okf.bundle.layout import Layout
from okf.bundle.stamps import Stamper, is_provisional
from okf.bundle.walk import Listing
from okf.format.names import folder_of
from okf.hosts.watcher.events import Changes


class BundleMirror(Listing):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        # Folders that change with no event of their own: a stamp settles, or a link's target is edited.
        self._restless: set[str] = set()

    def catch_up(self, changes: Changes) -> bool:
        """Returns whether anything was looked at."""
        whole = _is_under(self.layout.prefix, changes.folders)
        replaced = {""} if whole else self._inside(changes.folders)
        touched = self._restless | set(map(folder_of, self._inside(changes.files) | replaced))
        self._restless = set()
        if replaced:
            self.folders = {path: at for path, at in self.folders.items() if not _is_under(path, replaced)}
        self.passed_over = {
            path: why
            for path, why in self.passed_over.items()
            if not _is_under(path, replaced) and self._listed_with(path) not in touched
        }
        for folder in replaced:
            if not (folder and _is_under(folder_of(folder), replaced)) and self._is_swept(folder):
                self.sweep(folder)
        self.revisit(filter(self._is_swept, touched))
        return bool(touched)

    def visit(self, folder: str, stamper: Stamper) -> list[str]:
        inner = super().visit(folder, stamper)
        if any(map(is_provisional, self.files.pop(folder, ((), ()))[1])):
            self._restless.add(folder)
        return inner

    def may_follow(self, path: str) -> bool:
        self._restless.add(folder_of(path))
        return super().may_follow(path)

    def _inside(self, paths: set[str]) -> set[str]:
        """Those in the bundle and not hidden, by their paths in it."""
        start = f"{self.layout.prefix}/".lstrip("/")
        inside = (path[len(start) :] for path in paths if path.startswith(start))
        return {path for path in inside if "/." not in f"/{path}"}

    def _listed_with(self, path: str) -> str:
        """The folder whose visit passes over this path. One that cannot be listed is its own."""
        whole = f"{self._root}/{path}"
        return path if os.path.isdir(whole) and not os.path.islink(whole) else folder_of(path)

    def _is_swept(self, folder: str) -> bool:
        """Whether a sweep from the root would come here: it follows no link, and no name that is not text."""
        whole = os.path.normpath(f"{self._root}/{folder}")
        return folder.encode(errors="replace").decode() == folder and os.path.realpath(whole) == whole


def _is_under(path: str, folders: set[str]) -> bool:
    while path and path not in folders:
        path = folder_of(path)
    return path in folders
