"""`okf capture research`: archive sources by hash, and record their claims with the quotes behind them.

People go on to review and edit these concepts, so they are written once and never regenerated.
Each is found again by a key in its frontmatter, which the index looks up.
"""

import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from hashlib import sha256
from pathlib import Path
from typing import Any

from okf.bundle.layout import Layout
from okf.bundle.reconcile import Outcome, Skipped
from okf.capture.research import Claim, Claims, FindingText, Quotable, claim_key
from okf.errors import InputError, RefusedError
from okf.format import names
from okf.format.body import first_heading
from okf.format.edit import append_item
from okf.format.markdown import escape, link_to, one_line, shorten
from okf.format.model import Node
from okf.format.portable import slug
from okf.format.record import text_of
from okf.write.change import Change, changing
from okf.write.concepts import add_concept, new_ulid
from okf.write.edges import add_edge
from okf.write.rules import check_secrets
from okf.write.sync import SyncReport

MAX_SOURCE_BYTES = 32 * 1024 * 1024
_TITLE_LENGTH = 100


def ingest(
    layout: Layout,
    files: Sequence[Path],
    subject: str,
    claims: Claims | None = None,
    *,
    actor: str | None = None,
) -> SyncReport:
    """With `claims` it is all or nothing. Without, a source that cannot be used is skipped and named."""
    if claims and len(files) > 1:
        raise InputError("usage", "--claims belongs to one source, so name one FILE")
    if claims and claims.finding and not claims.claims:
        raise InputError("bad-claims", "a finding needs at least one claim")
    outcome = Outcome()
    with changing(layout, actor) as change:
        shelf = _Shelf(change, subject)
        for file in files:
            try:
                shelf.ingest(file, _read(file), claims)
                outcome.parsed += 1
            except (InputError, RefusedError, OSError) as error:
                if len(files) == 1 or getattr(error, "code", "") == "not-owner":
                    raise
                outcome.skipped.append(Skipped(str(file), getattr(error, "strerror", None) or str(error)))
    outcome.written, outcome.unchanged = list(change.files), shelf.reused
    return SyncReport.of(outcome)


def _read(file: Path) -> bytes:
    with nullcontext(sys.stdin.buffer) if str(file) == "-" else file.open("rb") as opened:
        data = opened.read(MAX_SOURCE_BYTES + 1)
    if len(data) > MAX_SOURCE_BYTES:
        raise InputError("limit-exceeded", f"{file} is larger than {MAX_SOURCE_BYTES >> 20} MiB")
    if not data.strip():
        raise InputError("empty-source", f"{file} is empty")
    return data


class _Shelf:
    """One subject's research within one change."""

    def __init__(self, change: Change, subject: str) -> None:
        self._change = change
        self._title = one_line(subject)
        if not self._title:
            raise InputError("usage", "--subject needs a name")
        self._added: dict[str, Node] = {}
        self.reused = 0

    def ingest(self, file: Path, data: bytes, claims: Claims | None) -> None:
        text = data.decode("utf-8-sig", errors="replace")
        check_secrets(str(file), text)  # the archive is verbatim, so a secret cannot be redacted from it
        if claims and claims.claims and ("\0" in text or data.startswith(b"%PDF")):
            raise InputError(
                "not-utf8", f"{file} is not UTF-8 text, so no quote can be checked; save it as such"
            )
        located = _located(file, text, claims.claims) if claims else []
        digest = sha256(data).hexdigest()
        # With `.md` last, the archived text would itself be read as a concept.
        ending = {"": ".txt", ".md": ".md.txt"}.get(file.suffix.lower(), "." + slug(file.suffix, 10))
        asset = f"research/source-assets/{digest}/original{ending}"
        source = self._known("SourceDocument", "sha256:" + digest)
        if not source:
            title = one_line(first_heading(text[:4000])) or file.name
            fields = {"source_hash": "sha256:" + digest, "asset_path": asset, "source_file": file.name}
            source = self._add("SourceDocument", "source", title, "source_hash", fields, [])
            self._change.files[asset] = data
        asset = text_of(self._change.parsed(source.id).document.frontmatter.get("asset_path"))
        subject, subject_id = self._subject()
        self._tie(source, "documents", subject)
        stated = [self._claim(claim, lines, subject_id, source, digest, asset) for claim, lines in located]
        if claims and stated:
            self._finding(claims.finding, stated, source, subject)

    def _known(self, kind: str, key: str) -> Node | None:
        stored = self._change.view.files.meant_by([names.by_key(key)])
        found = self._added.get(key) or next((node for node in stored if node.type == kind), None)
        self.reused += bool(found) and key not in self._added
        return found

    def _add(
        self,
        kind: str,
        prefix: str,
        title: str,
        key: str,
        fields: Mapping[str, Any],
        links: list[tuple[str, Node]],
        body: str = "",
    ) -> Node:
        own_id = f"{prefix}.{slug(self._title, 40) or 'subject'}.{new_ulid()}"
        title = shorten(one_line(title), _TITLE_LENGTH)
        fields = {"id": own_id, "status": "draft", **fields}
        name = f"{slug(title, 50)}-{fields[key][-8:].lower()}" if key else None
        node = add_concept(self._change, kind, title, fields=fields, links=links, body=body, name=name)
        self._added[fields[key] if key else kind] = node
        return node

    def _subject(self) -> tuple[Node, str]:
        wanted = [names.by_key(self._title), names.by_title(self._title)]
        known = [node for found in self._change.view.files.named(wanted).values() for node in found]
        subject = self._added.get("Subject") or next((node for node in known if node.type == "Subject"), None)
        subject = subject or self._add("Subject", "subject", self._title, "", {}, [])
        return subject, text_of(self._change.parsed(subject.id).document.frontmatter.get("id")) or subject.id

    def _tie(self, source: Node, rel: str, target: Node) -> None:
        """A concept of this change takes the link itself. An older one is left alone, and gets an Edge."""
        if source.id + ".md" in self._change.files:
            entry = {"target": f"/{target.id}.md", "rel": rel}
            if entry not in (self._change.parsed(source.id).document.frontmatter.get("links") or ()):
                line = f"- {rel} {link_to(source.id, target.id, escape(target.title))}\n".encode()
                self._change.edit(source.id, lambda data: append_item(data, "links", entry) + b"\n" + line)
        elif (source.id, rel, target.id) not in {
            edge.key for edge in self._change.view.files.edges_from([source.id])
        }:
            add_edge(self._change, source, rel, target)

    def _claim(
        self, claim: Claim, lines: tuple[int, int], subject: str, source: Node, digest: str, asset: str
    ) -> Node:
        quote = one_line(claim.quote)
        key = "evidencekey.sha256:" + sha256(f"{digest}|{quote}".encode()).hexdigest()
        locator = {"variant": "line_range", "asset_path": asset, "start_line": lines[0], "end_line": lines[1]}
        fields = {"evidence_key": key, "text": quote, "locator": locator}
        evidence = self._known("Evidence", key) or self._add(
            "Evidence",
            "evidence",
            f"“{quote}”",
            "evidence_key",
            fields,
            [("ingested_from", source)],
            f"> {escape(quote)}",
        )
        key = claim_key(claim.text, claim.claim_kind, subject)
        fields = {"description": one_line(claim.text), "claim_kind": claim.claim_kind, "claim_key": key}
        node = self._known("Claim", key) or self._add(
            "Claim", "claim", claim.text, "claim_key", fields, [], escape(claim.text)
        )
        self._tie(node, "evidenced_by", evidence)
        return node

    def _finding(
        self, given: str | FindingText | None, claims: list[Node], source: Node, subject: Node
    ) -> None:
        said = given if isinstance(given, FindingText) else FindingText(text=given or "")
        text = one_line(said.text or said.summary)
        title = (said.title if said.title.strip() else text) or f"What {source.title} says of {subject.title}"
        key = "findingkey.sha256:" + sha256(f"{source.id}|{subject.id}|{title}".encode()).hexdigest()
        fields = {"finding_key": key, "description": text or None}
        links = [("related_to", subject), ("ingested_from", source)]
        finding = self._known("Finding", key) or self._add(
            "Finding", "finding", title, "finding_key", fields, links, escape(text)
        )
        for claim in claims:
            self._tie(finding, "asserts", claim)


def _located(file: Path, text: str, claims: Sequence[Claim]) -> list[tuple[Claim, tuple[int, int]]]:
    source = Quotable(text)
    found = [(claim, source.lines_of(claim.quote)) for claim in claims]
    if missing := [shorten(one_line(claim.quote), 200) for claim, lines in found if not lines]:
        raise RefusedError(
            "quote-not-found", f"nothing was written, since {file} does not hold:", missing[:20]
        )
    return [(claim, lines) for claim, lines in found if lines]
