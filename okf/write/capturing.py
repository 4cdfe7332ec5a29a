"""`okf capture`: run one capture as a writer, under the same rules as any other."""

from collections.abc import Callable

from okf.bundle.layout import Layout
from okf.bundle.reconcile import Outcome, Skipped
from okf.capture.inputs import Inputs
from okf.capture.producer import Gathered, plan_capture
from okf.errors import InputError, RefusedError
from okf.write.change import Change, changing
from okf.write.sync import SyncReport


def capture(layout: Layout, gather: Callable[[Inputs], Gathered], *, actor: str | None = None) -> SyncReport:
    with changing(layout, actor) as change:
        inputs = Inputs(change.view.listing, change.view.files, change.view.ontology)
        gathered = gather(inputs)
        plan = plan_capture(inputs, gathered)
        for path, data in list(plan.changes.items()):
            if why := _put(change, path, data):
                del plan.changes[path]
                plan.blocked.append(Skipped(path, why))
    outcome = Outcome.of(plan, layout)
    outcome.add(Outcome(parsed=gathered.harvest.parsed, skipped=gathered.harvest.skipped))
    return SyncReport.of(outcome)


def _put(change: Change, path: str, data: bytes | None) -> str:
    """Why one concept must stay as it is, if it must. Only a breach of ownership stops the whole capture."""
    try:
        change.put(path[:-3], data)
    except (InputError, RefusedError) as error:
        if error.code == "not-owner":
            raise
        return error.message
    return ""
