"""Tries fixes on a copy in memory, and keeps those that do what they claim and nothing else."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from conformance import languages
from conformance.checking.findings import TreeFindings, apply_rules
from conformance.checking.fixes.contract import Contract, contract_of
from conformance.checking.fixes.proposals import Proposal, Target, propose
from conformance.checking.helper_files import with_its_servers
from conformance.checking.settings import Settings
from conformance.languages.fallbacks import or_agents
from conformance.model.facts import Reading
from conformance.model.results import Finding
from conformance.model.spans import Edit
from conformance.source.tree import Tree

MOST_READINGS = 64  # of one round, however many of its fixes fail


class Mark(Struct, frozen=True):
    """What is left of a finding's identity when its text moves."""

    server: int
    rule: str
    subject: str
    status: str


class Fix(Struct, frozen=True):
    finding: Finding
    mark: Mark
    proposal: Proposal

    def shown(self) -> Finding:
        return replace(self.finding, edits=tuple(self.proposal.edits), safe=self.proposal.safe)


class State:
    """A tree, read and checked."""

    def __init__(self, tree: Tree, reading: Reading, checked: TreeFindings, settings: Settings) -> None:
        self.tree, self.reading, self.settings = tree, reading, settings
        self.notices = Counter(notice.kind for notice in checked.notices)
        self.findings = [
            (found, Mark(rank, found.rule, found.subject.key, found.status))
            for rank, server in enumerate(checked.servers)
            for found in server.findings
        ]
        self.marks = Counter(mark for _, mark in self.findings)

    @classmethod
    def of(cls, tree: Tree, settings: Settings) -> "State":
        tree, reading = with_its_servers(tree, languages.read(tree), settings.skips)
        reading = or_agents(tree, reading)
        return cls(tree, reading, apply_rules(tree, reading, settings), settings)

    @cached_property
    def contract(self) -> Contract:
        return contract_of(self.reading)


class Mended(Struct, frozen=True):
    before: Tree
    tree: Tree
    fixes: list[Fix]


def mend(tree: Tree, settings: Settings, wanted: Collection[Finding], *, unsafe: bool) -> Mended:
    """A finding that is not wanted has been accepted, and stays.

    A fix may have to wait for another, so rounds go on until one changes nothing.
    """
    state = first = State.of(tree, settings)
    accepted = Counter(mark for found, mark in state.findings if found not in wanted)
    open_findings = [(found, mark) for found, mark in state.findings if found in wanted]
    done: list[Fix] = []
    while True:
        fixes = [it for it in proposed(state, open_findings, accepted) if it.proposal.safe or unsafe]
        kept, state = sift(state, fixes, accepted)
        done += kept
        if not kept:
            return Mended(first.tree, state.tree, done)
        open_findings = [(found, mark) for found, mark in state.findings if mark not in accepted]


def proposed(state: State, findings: list[tuple[Finding, Mark]], accepted: Counter[Mark]) -> Iterator[Fix]:
    # A baseline knows a finding by its tool's name, so it would lose sight of it after a renaming.
    pinned = {(mark.server, mark.subject.partition("/")[0]) for mark in accepted}
    for found, mark in findings:
        if found.status == "fail":
            target = Target(found, state.reading.servers[mark.server], state.tree)
            proposal = propose(target, state.settings.rules[found.rule].check)
            if proposal and (proposal.safe or (mark.server, mark.subject) not in pinned):
                yield Fix(found, mark, proposal)


def sift(start: State, fixes: list[Fix], accepted: Counter[Mark]) -> tuple[list[Fix], State]:
    """Tries them all together, and halves a batch only when it fails."""
    # A function that is served twice has two findings and one edit: they stand or fall together.
    alike: dict[tuple[Edit, ...], list[Fix]] = {}
    for fix in fixes:
        alike.setdefault(tuple(fix.proposal.edits), []).append(fix)
    kept: list[Fix] = []
    state, pending = start, [list(alike.values())] if alike else []
    for _ in range(MOST_READINGS):
        if not pending:
            break
        batch = pending.pop()
        tried = [*kept, *(fix for group in batch for fix in group)]
        if after := _after(start, tried, accepted):
            kept, state = tried, after
        elif half := len(batch) // 2:
            pending += [batch[half:], batch[:half]]
    return kept, state


def edited(tree: Tree, fixes: Sequence[Fix]) -> Tree | None:
    """None if the edits overlap, or cannot be written."""
    edits = list(dict.fromkeys(edit for fix in fixes for edit in fix.proposal.edits))
    if any(one.end > other.start for one, other in pairwise(sorted(edit.span for edit in edits))):
        return None
    tree = tree.edited(edits)
    try:
        for path in {edit.span.path for edit in edits}:
            tree.at(path).encode()
    except UnicodeError:  # the file's encoding lacks a character
        return None
    return tree


def _after(start: State, fixes: Sequence[Fix], accepted: Counter[Mark]) -> State | None:
    """None unless the findings are gone, none has come, and nothing else that is served has changed."""
    if (tree := edited(start.tree, fixes)) is None:
        return None
    after = State.of(tree, start.settings)
    left = start.marks - Counter(fix.mark for fix in fixes)
    meant = {(fix.mark.server, *at): text for fix in fixes for at, text in fix.proposal.serves.items()}
    is_sound = accepted <= after.marks <= left and after.notices <= start.notices
    return after if is_sound and after.contract == start.contract | meant else None
