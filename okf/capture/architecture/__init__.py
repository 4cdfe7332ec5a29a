"""`okf capture architecture`: what runs, what it is built from, and who owns it."""

from okf.capture.architecture import compose, kubernetes, openapi, owners, packages, pipelines, terraform
from okf.capture.architecture.images import DOCKERFILES, Images
from okf.capture.harvest import Harvest
from okf.capture.inputs import Inputs
from okf.capture.producer import Capture, Gathered

CAPTURE = Capture(
    "architecture",
    keys=("ecosystem", "kind", "namespace", "role"),
    rels=(
        *("builds", "connects_to", "contains", "depends_on", "depends_on_package", "deploys_to"),
        *("exposes_api", "owns", "provisions", "routes_to", "runs_in", "served_by", "uses"),
    ),
)


def would_find(inputs: Inputs) -> bool:
    return bool(inputs.matching(*DOCKERFILES, *compose.FILES, *packages.FILES, *pipelines.FILES, "*.tf"))


def gather(inputs: Inputs) -> Gathered:
    harvest = Harvest()
    packages.read(inputs, harvest)
    images = Images(inputs, harvest)
    compose.read(inputs, harvest, images)
    kubernetes.read(inputs, harvest, images)
    pipelines.read(inputs, harvest, images)
    terraform.read(inputs, harvest, images)
    images.finish()
    openapi.read(inputs, harvest, images)
    owners.read(inputs, harvest)
    return Gathered(CAPTURE, harvest)
