"""Pull requests from the repository's forge, for `capture pr`."""

import msgspec

from okf.bundle.git import main_remote, remote_urls
from okf.bundle.layout import Layout
from okf.capture.given import Given
from okf.errors import InputError
from okf.write.forges.choice import forge_for


def pull_from_forge(layout: Layout, number: int) -> Given:
    remote = main_remote(layout.repository)
    urls = remote_urls(layout.repository, remote) if remote else []
    forge = forge_for(layout.settings.forge, urls)
    if not forge:
        raise InputError(
            "no-forge", f"this repository has no forge to ask for #{number}. Give a JSON file instead"
        )
    pull = forge.pull(number)
    record = forge.record(number) | {"files": sorted(forge.paths(pull))}
    return Given(pull.url, msgspec.json.encode(record).decode(), is_inside=False)
