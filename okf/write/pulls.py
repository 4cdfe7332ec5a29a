"""Pull requests from the repository's forge, for `capture pr`."""

import msgspec

from okf.bundle.git import git
from okf.bundle.layout import Layout
from okf.capture.given import Given
from okf.errors import InputError
from okf.write.forges.choice import forge_for


def pull_from_forge(layout: Layout, number: int) -> Given:
    remotes = git(layout.repository, "remote").split()
    urls = []
    if remotes:
        remote = "origin" if "origin" in remotes else remotes[0]
        urls = [
            git(layout.repository, *how)
            for how in (("config", f"remote.{remote}.url"), ("remote", "get-url", remote))
        ]
    forge = forge_for(layout.settings.forge, urls)
    if not forge:
        raise InputError(
            "no-forge", f"this repository has no forge to ask for #{number}. Give a JSON file instead"
        )
    pull = forge.pull(number)
    record = forge.record(number) | {"files": sorted(forge.paths(pull))}
    return Given(pull.url, msgspec.json.encode(record).decode(), is_inside=False)
