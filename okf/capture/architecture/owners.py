"""CODEOWNERS: each owner, with the folders that it names and what was captured from its files."""

from okf.capture.harvest import Harvest
from okf.capture.inputs import Inputs
from okf.code.owners import CodeOwners, load_owners

# Their files say what is run or shipped. An endpoint or a resource belongs to one of these.
_OWNED = (
    "architecture:Package",
    "ContainerImage",
    "Service",
    "Deployment",
    "Job",
    "ApiContract",
    "Pipeline",
    "InfrastructureStack",
)


def read(inputs: Inputs, harvest: Harvest) -> None:
    owners = load_owners(inputs.layout)
    if not owners.path:
        return
    with harvest.reading(owners.path):
        if inputs.has(owners.path):
            inputs.text(owners.path)  # says so, if it is not UTF-8
        _tie_owners(inputs, harvest, owners)


def _tie_owners(inputs: Inputs, harvest: Harvest, owners: CodeOwners) -> None:
    for fact in [fact for fact in harvest.facts.values() if fact.type in _OWNED]:
        is_from_outside = fact.type == "ContainerImage" and fact.key != fact.source
        built = [
            tie.target.title for tie in fact.ties if tie.rel == "runs_in" and inputs.has(tie.target.title)
        ]
        for owner in [] if is_from_outside else owners.owners_of([*built, fact.source][0]):
            harvest.fact("Ownership", owner, owners.path).tie("owns", fact)
    for rule in owners.rules:
        path = rule.pattern.removesuffix("/**").strip("/")
        for owner in rule.owners:
            harvest.fact("Ownership", owner, owners.path).tie("owns", inputs.code(path) if path else None)
