"""Which families each agent may write."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

from okf.bundle.settings import ActorSettings
from okf.errors import InputError, RefusedError
from okf.format.concept import Concept
from okf.format.model import Node
from okf.format.record import text_of
from okf.ontology.ontology import ConceptType, Ontology
from okf.write.actors import is_person
from okf.write.rules import EDGES


class Ownership:
    """What `[actors]` lets one actor write. People, and everyone where there is no table, write anything."""

    def __init__(self, ontology: Ontology, actors: Mapping[str, ActorSettings], actor: str) -> None:
        self.actor = actor
        self.is_limited = bool(actors) and not is_person(actor)
        self._ontology = ontology
        # `planner/*` is also for a planner that gives no version.
        mine = [rights for glob, rights in actors.items() if fnmatchcase(actor, glob) or glob == f"{actor}/*"]
        self.families = sorted({name for rights in mine for name in rights.families})
        if self.is_limited and (unknown := [name for name in self.families if name not in ontology.families]):
            message = f'[actors] gives {actor} the family "{unknown[0]}", which does not exist. There are:'
            raise InputError("bad-config", message, ontology.families)

    def has_type(self, kind: ConceptType) -> bool:
        return not self.is_limited or kind.family in self.families

    def has_rel(self, rel: str) -> bool:
        """The general rels are for anyone who may write at all."""
        families = [*self.families, "engine"] if self.families else []
        return not self.is_limited or any(rel in self._ontology.families[name].rels for name in families)

    def check(self, path: str, old: Concept | None, new: Concept | None) -> None:
        """A concept that is already there is judged by its type, and any other file by its folder too."""
        if not self.is_limited:
            return
        concepts = [each for each in (old, new) if each and each.record.node.type != "Catalog"]
        for concept in concepts:
            node, rel = concept.record.node, text_of(concept.document.frontmatter.get("rel"))
            if node.type == "Edge":
                if not self.has_rel(rel):
                    raise self.refusal(f"a `{rel}` edge ({path})")
            elif not any(map(self.has_type, self._types(node))):
                raise self.refusal(f"a {node.type} ({path})")
        if not (old and concepts) and not path.startswith(self._folders()):
            raise self.refusal(f"{path}, which is in none of its catalogs")

    def refusal(self, what: str) -> RefusedError:
        has = f"writes only the families {', '.join(self.families)}" if self.families else "has no families"
        return RefusedError(
            "not-owner",
            f"{self.actor} may not write {what}: by [actors] in okf.toml it {has}. Leave this to an actor "
            "that may, or have a person change that table",
        )

    def _types(self, node: Node) -> list[ConceptType]:
        return list(self._ontology.types_matching(node.type, node.family, is_code=bool(node.code)))

    def _folders(self) -> tuple[str, ...]:
        catalogs = [folder for name in self.families for folder in self._ontology.families[name].catalogs]
        shared = [EDGES] * bool(catalogs) + ["trace"] * ("project" in self.families)
        return tuple(f"{folder}/" for folder in catalogs + shared)
