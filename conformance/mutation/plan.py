"""Lists the mutants of a tree, and makes each one's copy."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from conformance.checking.engine import check_sources
from conformance.checking.kinds.handlers import NotStub
from conformance.checking.kinds.listening import GuardedBind
from conformance.checking.kinds.texts import Informative
from conformance.checking.settings import Settings
from conformance.languages import editor_for, read
from conformance.model.facts import Primitive, Reading, Unknown
from conformance.model.spans import Edit, Span
from conformance.model.subjects import Subject
from conformance.mutation.diffs import unified_diff
from conformance.mutation.edits import edits_at
from conformance.mutation.independence import Reach, reach
from conformance.mutation.operators import InsertCode, Operator, Remove
from conformance.mutation.sites import Site, find_sites
from conformance.mutation.survey import Survey
from conformance.source.tree import Tree


class Mutant(Struct, frozen=True, kw_only=True):
    operator: Operator
    server: int  # its rank in the reading
    subject: Subject
    label: str
    location: Span
    edits: tuple[Edit, ...]
    reach: Reach = Reach()

    @property
    def paths(self) -> list[str]:
        return sorted({edit.span.path for edit in self.edits})

    def apply(self, tree: Tree) -> Tree:
        """A copy in memory: nothing is written."""
        return tree.edited(self.edits)

    def diff(self, tree: Tree) -> str:
        return "\n".join(
            line
            for path in self.paths
            for line in unified_diff(tree.at(path), (edit for edit in self.edits if edit.span.path == path))
        )

    def is_valid(self, copy: Tree) -> bool:
        """Whether every file that it changed in its copy still parses."""
        return all(parses(copy, path) for path in self.paths)


def parses(tree: Tree, path: str) -> bool:
    if editor := editor_for(tree.at(path)):
        return editor.is_valid()
    reading = read(tree)
    problems = [*reading.stray_problems, *(found for server in reading.servers for found in server.problems)]
    return not any(problem.location.path == path for problem in problems)


def plan_mutants(
    tree: Tree, reading: Reading, settings: Settings, operators: Iterable[Operator]
) -> list[Mutant]:
    """Every operator at every site that it fits. Identical edits count once.

    A defect fits only a subject that passes its rule in our own check, whichever scorer is then tried.
    """
    distinct: dict[tuple[str | None, tuple[Edit, ...]], Mutant] = {}
    for mutant in _candidates(tree, reading, settings, operators):
        distinct.setdefault((mutant.operator.rule, mutant.edits), mutant)
    return list(distinct.values())


def _removal_proves_nothing(mutant: Mutant, site: Site, tree: Tree, reading: Reading) -> bool:
    """A Java module that loses its last primitive is a library, and leaves nothing to accuse.

    A build that runs code of its own, such as a convention plugin, may still supply a removed dependency.
    Only these removals, a few for each server, need the tree to be read again.
    """
    if not isinstance(mutant.operator.edit, Remove) or 0 < len(site.parts) < len(site.server.primitives):
        return False
    copy = mutant.apply(tree)
    left = read(copy).servers
    lost = len(left) < len(reading.servers)
    hidden = not lost and not site.parts and isinstance(left[mutant.server].requirement.declared, Unknown)
    return (lost or hidden) and mutant.is_valid(copy)


def _listens_behind_authentication(mutant: Mutant, tree: Tree, settings: Settings) -> bool:
    """An open address is then no defect. A reader looks for authentication only once there is an address."""
    rule = settings.rules.get(mutant.operator.rule or "")
    if not (rule and isinstance(rule.check, GuardedBind)):
        return False
    return any(it.transport.authenticates for it in read(mutant.apply(tree)).servers[mutant.server :][:1])


def _makes_a_promise(operator: Operator) -> bool:
    """A rule about read-only or asynchronous handlers does not judge one that the edit has yet to make so."""
    return any(isinstance(it, InsertCode) and (it.read_only or it.asynchronous) for it in operator.steps)


def _is_excused(operator: Operator, site: Site, settings: Settings) -> bool:
    """Whether something else in the server makes up for the defect, or may."""
    rule = settings.rules.get(operator.rule or "")
    match rule and rule.check:
        case Informative() as check:  # the tool's description explains the argument
            return bool(check.excuse(site.subject, site.server))
        case NotStub():
            return any(isinstance(it, Primitive) and it.may_be_answered_for for it in site.parts)
    return False


def _candidates(
    tree: Tree, reading: Reading, settings: Settings, operators: Iterable[Operator]
) -> Iterator[Mutant]:
    baseline = check_sources(tree, settings, reading=reading)
    survey = Survey(tree, reading)
    failing = [{(found.rule, found.subject.key) for found in each.findings} for each in baseline.servers]
    sites: dict[tuple[int, str], list[Site]] = {}
    for operator in operators:
        for rank, (server, checked) in enumerate(zip(reading.servers, baseline.servers, strict=True)):
            if (target := settings.rules.get(operator.rule or "")) and not target.applies_to(server):
                continue
            if (key := (rank, operator.subject)) not in sites:
                found = find_sites(operator.subject, server, settings.required_tools, tree, settings.required)
                sites[key] = [replace(site, rank=number) for number, site in enumerate(found)]
            for site in sites[key]:
                judged = (operator.rule, site.subject.key)
                is_clean = judged in checked.passed or (
                    _makes_a_promise(operator) and judged not in failing[rank]
                )
                if operator.rule is not None and not is_clean:
                    continue
                if any((rule, site.subject.key) in failing[rank] for rule in operator.unless_failing):
                    continue
                if _is_excused(operator, site, settings):
                    continue
                if not (edits := edits_at(site, operator, survey)):
                    continue
                mutant = Mutant(
                    operator=operator,
                    server=rank,
                    subject=site.subject,
                    label=site.label,
                    location=site.location,
                    edits=edits,
                    reach=reach(site, operator, edits, survey),
                )
                if not (
                    _removal_proves_nothing(mutant, site, tree, reading)
                    or _listens_behind_authentication(mutant, tree, settings)
                ):
                    yield mutant
