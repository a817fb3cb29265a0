"""The edits that a report shows, proposed from the reading that the check has made."""

from collections import Counter
from collections.abc import Sequence

from conformance import languages
from conformance.checking.findings import TreeFindings
from conformance.checking.fixes import trial
from conformance.checking.settings import Settings
from conformance.model.facts import Reading
from conformance.model.results import Finding
from conformance.source.tree import Tree


def offered(tree: Tree, reading: Reading, checked: TreeFindings, settings: Settings) -> tuple[Finding, ...]:
    """The project is read again only if a look at the edited files leaves a doubt."""
    state = trial.State(tree, reading, checked, settings)
    fixes = list(trial.proposed(state, state.findings, Counter()))
    if not _are_plainly_sound(tree, fixes):
        fixes, _ = trial.sift(state, fixes, Counter())
    return tuple(fix.shown() for fix in fixes)


def _are_plainly_sound(tree: Tree, fixes: Sequence[trial.Fix]) -> bool:
    if not all(fix.proposal.is_local for fix in fixes) or (after := trial.edited(tree, fixes)) is None:
        return False
    for path in {edit.span.path for fix in fixes for edit in fix.proposal.edits}:
        language = languages.language_of(path)
        if not (language and language.parses and language.parses(after.at(path).text)):
            return False
    return True
