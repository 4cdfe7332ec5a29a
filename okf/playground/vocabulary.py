"""Each family as it is declared, and the rels that a bundle really uses."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

import frontmatter

from okf.bundle.settings import Settings
from okf.format.model import Edge, Node
from okf.format.names import ConceptId
from okf.format.secrets import redact
from okf.ontology.ontology import End
from okf.playground.facts import DeclaredType, Family, Use, Vocabulary
from okf.query.view import View
from okf.shipped import shipped

_CAPTURE = re.compile(r"okf capture ([a-z]+)[^`\n#]*")


def vocabulary_of(
    view: View, settings: Settings, nodes: Mapping[ConceptId, Node], edges: Iterable[Edge]
) -> Vocabulary:
    families = [
        Family(
            family.name,
            redact(family.description),
            sorted(actor for actor, rights in settings.actors.items() if family.name in rights.families),
            *_skill_for(family.name),
            [
                DeclaredType(each.name, each.impact, each.catalog, each.group)
                for each in family.types.values()
            ],
            dict(family.rels),
        )
        for family in view.ontology.families.values()
    ]
    ends = {concept: (view.type_of(node), node.type) for concept, node in nodes.items()}
    counts = Counter((edge.rel, ends[edge.source], ends[edge.target]) for edge in edges)
    return Vocabulary(families, [_use(view, *joined, count) for joined, count in counts.most_common()])


def _use(view: View, rel: str, source: tuple[End, str], target: tuple[End, str], count: int) -> Use:
    start, end = ((kind.family if kind else "", redact(name)) for kind, name in (source, target))
    is_free = "Catalog" in (source[1], target[1])
    fault = None if is_free else view.ontology.check_ends(rel, source[0], target[0])
    return Use(redact(rel), start, end, count, fault or "")


def _skill_for(family: str) -> tuple[list[str], str, str]:
    """The capture commands that the family's skill teaches, its name and what it is for."""
    for file in sorted((shipped("hooks") / "skills").glob("*/SKILL.md")):
        if f"-{file.parent.name}".endswith(f"-{family}"):
            fields, body = frontmatter.parse(file.read_text(encoding="utf-8"))
            commands: dict[str, str] = {}
            for found in _CAPTURE.finditer(body):
                commands.setdefault(found[1], found[0].strip())
            return list(commands.values()), file.parent.name, str(fields.get("description", ""))
    return [], "", ""
