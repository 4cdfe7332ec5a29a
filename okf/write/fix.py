"""`okf validate --fix`: the repairs that need no judgement."""

from msgspec import structs

from okf.bundle.files import apply_changes, read_bytes
from okf.bundle.layout import Layout
from okf.bundle.lock import write_lock
from okf.format.edit import quote_repaired
from okf.query.bounds import MOST, shortened
from okf.query.validate import Validation, validate
from okf.query.view import ReadOptions, open_view
from okf.write.sync import sync_catalogs


def validate_and_fix(
    layout: Layout, options: ReadOptions | None = None, *, strict: bool = False, limit: int = MOST
) -> Validation:
    """Quote values that are not YAML and regenerate catalogs, then report what remains."""
    with write_lock(layout):
        with open_view(layout, options) as view:
            findings = validate(view, limit=None).findings
        broken = {finding.path for finding in findings if finding.code == "repaired-yaml"}
        apply_changes(layout, {path: quote_repaired(read_bytes(layout, path)) for path in broken})
        view.listing.refresh(broken)
        fixed = sorted({*broken, *sync_catalogs(view.listing).paths})
    with open_view(layout, options) as view:
        remaining = validate(view, strict=strict, limit=limit)
    return shortened(structs.replace(remaining, fixed=fixed), limit, "fixed")
