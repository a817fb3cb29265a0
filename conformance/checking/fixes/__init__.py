"""Mends findings. The editors are imported only when a report has a finding that may have a fix."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from conformance.checking.findings import TreeFindings
from conformance.checking.settings import Settings
from conformance.model.facts import Reading
from conformance.model.results import Finding, Report, ServerReport
from conformance.source.tree import Tree

Tasks = Sequence[tuple[str | Path, Settings]]
# The kinds of check that `proposals.py` has a fix for, each with the subject that it needs, if it needs one.
_FIXABLE = {
    "informative": "argument",
    "pattern": "tool",
    "quiet-stdout": "",
    "visible": "",
    "version-range": "",
}


def with_offers(tree: Tree, reading: Reading, checked: TreeFindings, settings: Settings) -> TreeFindings:
    """Adds the edits for its findings, if the settings ask for them. No file is changed."""
    failing = {found.rule for it in checked.servers for found in it.findings if found.status == "fail"}
    rules = (settings.rules[it] for it in failing if settings.edits)
    if not any(_FIXABLE.get(str(rule.check.__struct_config__.tag)) in ("", rule.subject) for rule in rules):
        return checked
    from conformance.checking.fixes.offers import offered

    return replace(checked, offers=offered(tree, reading, checked, settings))


def with_edits(report: Report, trees: Iterable[TreeFindings]) -> Report:
    """The report, where each finding that has a fix carries it."""
    offers = {replace(found, edits=(), safe=False): found for tree in trees for found in tree.offers}
    return replace(report, servers=tuple(_shown(it, offers) for it in report.servers)) if offers else report


def _shown(server: ServerReport, offers: dict[Finding, Finding]) -> ServerReport:
    # A baseline knows a finding by its tool's name, so it would lose sight of it after a renaming.
    pinned = {it.finding.subject.key.partition("/")[0] for it in server.waived if it.by == "baseline"}
    pairs = ((found, offers.get(found, found)) for found in server.findings)
    findings = (offer if offer.safe or found.subject.key not in pinned else found for found, offer in pairs)
    return replace(server, findings=tuple(findings))
