"""Which concept files a bundle has, and a stamp for each."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from okf.bundle.head_start import take_sweep
from okf.bundle.layout import Layout
from okf.bundle.stamps import Stamp, Stamper, digest_of_stamps
from okf.bundle.sweeper import Sweeper
from okf.format.names import folder_of


class Listing(Sweeper):
    """It always knows each folder's signatures. If they came from elsewhere, files are listed on demand."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(str(layout.root), str(layout.repository))
        self.layout = layout

    @cached_property
    def digest(self) -> int:
        """Changes whenever any concept file does."""
        return digest_of_stamps({path: signature for path, (signature, _) in self.folders.items()})

    @cached_property
    def layer_digest(self) -> int:
        return digest_of_stamps(self.layer())

    def layer(self) -> dict[str, int]:
        """The signatures of the code layer's folders, with catalogs left out."""
        inside = self.layout.settings.code.dir + "/"
        return {
            path: signature
            for path, (_, signature) in self.folders.items()
            if signature and f"{path}/".startswith(inside)
        }

    def paths(self, folders: Iterable[str] | None = None) -> Iterator[str]:
        for folder in self.folders if folders is None else folders:
            yield from self.stamps(folder)

    def stamps(self, folder: str) -> dict[str, Stamp]:
        """The stamps of a folder's files, by their paths in the bundle."""
        if folder in self.folders and folder not in self.files:
            # The signatures stay as they were: callers may be looping over them, and older is safe.
            one = Sweeper(self._root, self._repository)
            one.visit(folder, Stamper())
            self.files[folder] = one.files.get(folder, ([], []))
        prefix = folder + "/" if folder else ""
        return {prefix + name: stamp for name, stamp in zip(*self.files.get(folder, ((), ())), strict=True)}

    def refresh(self, paths: Iterable[str]) -> None:
        """Look again at the folders of files that were just written or removed."""
        self.revisit({folder_of(path) for path in paths})

    def revisit(self, folders: Iterable[str]) -> None:
        stamper = Stamper()
        for folder in folders:
            self.visit(folder, stamper)
        for remembered in ("digest", "layer_digest"):
            vars(self).pop(remembered, None)


def sweep(layout: Layout) -> Listing:
    listing = Listing(layout)
    if swept := take_sweep(str(layout.root), str(layout.repository)):
        listing.folders, listing.passed_over = swept
    else:
        listing.sweep()
    return listing
