"""The tools that tie a feature's requirements to code and tests."""

from typing import Literal

from okf.bundle.layout import Layout
from okf.errors import RefusedError
from okf.hosts.mcp.access import Access, Ref, SessionId, Tool, flags
from okf.write.trace.feature import TraceRel
from okf.write.trace.junit import read_report
from okf.write.trace.linking import trace_link
from okf.write.trace.reports import summary, validate_trace
from okf.write.trace.scope import gate, scope, widen
from okf.write.trace.settling import settle
from okf.write.trace.starting import start


class Tracing:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._actor = access.actor

    def reading(self) -> list[Tool]:
        return [self.trace_report, self.trace_gate]

    def adding(self) -> list[Tool]:
        return [self.trace_link, self.trace_widen]

    def changing(self) -> list[Tool]:
        return [self.trace_init, self.trace_settle]

    def trace_init(self, feature: str, plan: str, session: SessionId = "") -> str:
        """Make a Requirement of each `- [ ] REQ-001: text` line in `plan`, which is the Markdown itself."""
        return self._access.write(lambda layout: start(layout, feature, plan, actor=self._actor), session)

    def trace_link(
        self,
        feature: str,
        requirement: str,
        rel: TraceRel,
        code: Ref,
        confidence: float | None = None,
        method: str | None = None,
        evidence: str | None = None,
        session: SessionId = "",
    ) -> str:
        """Tie a requirement to code that must change (`affects`), to code that meets it (`implements`) or
        to a test that proves it (`verified_by`)."""
        return self._access.write(
            lambda layout: trace_link(
                layout,
                feature,
                requirement,
                rel,
                code,
                confidence=confidence,
                method=method,
                evidence=evidence,
                actor=self._actor,
            ),
            session,
        )

    def trace_widen(self, feature: str, paths: list[str], reason: str, session: SessionId = "") -> str:
        """Add files to those that a feature may change. Reviewers see the reason."""
        return self._access.write(
            lambda layout: widen(layout, feature, paths, reason, actor=self._actor), session
        )

    def trace_settle(self, feature: str, junit: str = "", session: SessionId = "") -> str:
        """Update the status of a feature's links. `junit` is a test report's path in the repository."""

        def settled(layout: Layout) -> object:
            if not layout.holds(file := layout.repository / junit):
                raise RefusedError("outside-repository", f"{junit} lies outside the repository")
            cases = read_report(file.read_bytes(), junit) if junit else None
            return settle(layout, feature, cases=cases, actor=self._actor)

        return self._access.write(settled, session)

    def trace_report(
        self,
        feature: str,
        report: Literal["summary", "scope", "validate"] = "summary",
        session: SessionId = "",
    ) -> str:
        """A feature's matrix of requirements, the files that it may change, or the faults in its trace."""
        operation = {"summary": summary, "scope": scope, "validate": validate_trace}[report]
        return self._access.read(lambda view: operation(view, feature), ["trace", report, feature], session)

    def trace_gate(self, feature: str, base: str | None = None, session: SessionId = "") -> str:
        """The files that have changed outside a feature's scope."""
        words = ["trace", "gate", feature, *flags(base=base)]
        return self._access.read(lambda view: gate(view, feature, base), words, session)
