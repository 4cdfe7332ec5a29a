"""Respelling the links in a text, so that each means after a concept's move what it meant before."""

import posixpath
import re
from functools import partial

from okf.format import names
from okf.format.body import BodyLink
from okf.format.edit import set_each
from okf.format.markdown import url_for
from okf.format.model import Node
from okf.format.names import ConceptId, folder_of
from okf.format.relink import relink_body
from okf.format.targets import Target, path_target, wiki_target
from okf.write.change import Change
from okf.write.html_links import relink_html


class Move:
    def __init__(self, change: Change, node: Node, new: ConceptId) -> None:
        self._change = change
        self._site = change.layout.site
        self._node = node
        self._new = new

    def relinked(self, source: ConceptId, place: ConceptId, data: bytes) -> bytes:
        """The text of `source`, which is to stand at `place`, with each link meaning what it meant."""
        mentions = self._change.parse(source, data).mentions
        # One look-up for all, which the graph remembers.
        self._change.view.files.named({name for mention in mentions for name in mention.target.names})
        respelled = {
            each.field: text
            for each in mentions
            if each.field
            and (text := self._respelled(each.text, each.target, source, place, is_url=False)) != each.text
        }
        data = relink_html(set_each(data, respelled), partial(self._url, source, place))
        return relink_body(data, partial(self._destination, source, place))

    def _url(self, source: ConceptId, place: ConceptId, text: str) -> str:
        return self._respelled(text, path_target(text, source, self._site), source, place, is_url=True)

    def _destination(self, source: ConceptId, place: ConceptId, link: BodyLink) -> str:
        text = link.destination
        if link.kind != "wikilink":
            return self._url(source, place, text)
        target = wiki_target(text, source, self._site)
        _, mark, fragment = text.partition("#")
        deciding = self._deciding(target)
        if self._is_moved(target):
            stays = deciding in [*map(names.by_title, (self._node.title, self._new.rpartition("/")[2]))]
            return text if stays else self._new + mark + fragment
        meant = self._change.view.files.meant_by(target.names)
        is_lost = len(meant) == 1 and deciding not in wiki_target(text, place, self._site).names
        return meant[0].id + mark + fragment if is_lost else text

    def _respelled(
        self, text: str, target: Target, source: ConceptId, place: ConceptId, *, is_url: bool
    ) -> str:
        path, ending = re.findall(r"([^#?]*)(.*)", text, re.DOTALL)[0]
        ending = re.sub(r"[\s()<>\\]", lambda found: url_for(found[0]), ending)
        prefix, deciding = self._site.prefix, self._deciding(target)
        is_explicit = is_url or path.startswith(("./", "../"))
        if self._is_moved(target) and deciding == names.by_id(self._node.id):
            if path.startswith("/") or not is_explicit:
                from_repository = path.startswith(f"/{prefix}/{self._node.id}")
                return url_for(f"/{prefix}" * from_repository + f"/{self._new}.md") + ending
            file = posixpath.join(prefix, self._new + ".md")
        else:
            near = path_target(text, source, self._site)
            if (
                folder_of(source) == folder_of(place)
                or path.startswith("/")
                or "::" in path
                or not near.files
            ):
                return text
            file = near.files[0]
            is_near = deciding in near.names or (self._change.layout.repository / file).exists()
            if not is_explicit and not is_near:
                return text
            file += "/" * (path.endswith("/") and bool(file))
        relative = posixpath.relpath("/" + file, posixpath.join("/", prefix, folder_of(place)))
        return url_for(relative + "/" * file.endswith("/")) + ending

    def _is_moved(self, target: Target) -> bool:
        return list(self._change.view.files.meant_by(target.names)) == [self._node]

    def _deciding(self, target: Target) -> names.Name | None:
        """The first of a link's names that any concept answers to."""
        known = self._change.view.files.named(target.names)
        return next((name for name in target.names if known[name]), None)
