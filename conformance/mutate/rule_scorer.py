"""The product's own rules, as a scorer."""

from conformance.check import Settings, check_tree
from conformance.model.results import Finding
from conformance.model.scorer import Alarm, Evidence
from conformance.source.tree import Tree


class RuleScorer:
    evidence: Evidence = "finding"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.rules = tuple(settings.rules)

    def score(self, sources: Tree) -> tuple[Alarm, ...]:
        report = check_tree(sources, self._settings)
        return (
            *(_alarm(finding, None) for finding in report.stray_findings),
            *(_alarm(found, rank) for rank, server in enumerate(report.servers) for found in server.findings),
        )


def _alarm(finding: Finding, server: int | None) -> Alarm:
    return Alarm(
        rule=finding.rule,
        # A broken file may hide a server, and so shift the others' ranks. Its path is identity enough.
        server=None if finding.subject.kind == "file" else server,
        subject=finding.subject.key,
        red=finding.status == "fail",
    )
