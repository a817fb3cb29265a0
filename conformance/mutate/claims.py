"""Decides which rules a scorer answers for, and which operators and mutants put them to the test."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from conformance.check import Settings
from conformance.check.rules import Catalogue
from conformance.model.errors import UsageError
from conformance.model.facts import Reading
from conformance.mutate.operators import Operator, load_operators
from conformance.mutate.outside.mapping import RuleMapping
from conformance.mutate.plan import Mutant, plan_mutants
from conformance.source.tree import Tree


def load_added_operators(folders: Iterable[str | Path], shipped: Iterable[Operator]) -> list[Operator]:
    taken = {operator.id for operator in shipped}
    added = []
    for folder in dict.fromkeys(map(Path, folders)):
        if not folder.is_dir():
            raise UsageError(f"{folder}: no such folder of operators")
        operators = load_operators(folder)
        if not operators:
            raise UsageError(f"{folder}: no operator found; expected defects/*.toml or harmless/*.toml")
        for operator in operators:
            if operator.id in taken:
                raise UsageError(f"{folder}: another operator already has the id '{operator.id}'")
            taken.add(operator.id)
        added += operators
    return added


def claimed_by_command(
    settings: Settings, mapping: RuleMapping | None, added: Iterable[Operator], warn: Callable[[str], None]
) -> list[str]:
    """With no mapping, every rule. An id that is not ours is the user's own, if an operator aims at it."""
    aimed_at = dict.fromkeys(operator.rule for operator in added if operator.rule)
    foreign = [rule for rule in aimed_at if rule not in settings.rules and not _is_ours(rule)]
    available = [*settings.rules, *foreign]
    if mapping is None:
        return available
    warn_of_untried(mapping.rules, available, f"the {settings.profile} profile", warn)
    claimed = [rule for rule in available if rule in mapping.rules]
    if not claimed:
        raise UsageError(f"the mapping names no rule of the {settings.profile} profile")
    return claimed


def warn_of_untried(
    named: Iterable[str], available: Collection[str], holder: str, warn: Callable[[str], None]
) -> None:
    """Refuses a rule that does not exist at all."""
    untried = [Catalogue().rule(rule).id for rule in dict.fromkeys(named) if rule not in available]
    if untried:
        warn(f"not tried, as {holder} leaves them out: {', '.join(untried)}")


def _is_ours(rule: str) -> bool:
    try:
        Catalogue().rule(rule)
    except UsageError:
        return False
    return True


def plan(tree: Tree, reading: Reading, settings: Settings, operators: Sequence[Operator]) -> list[Mutant]:
    """A rule that we cannot check has no baseline of ours: its operators go wherever a harmless one would."""
    ours = [operator for operator in operators if operator.rule in (None, *settings.rules)]
    mutants = plan_mutants(tree, reading, settings, ours)
    for operator in operators:
        if operator.rule not in (None, *settings.rules):
            found = plan_mutants(tree, reading, settings, [replace(operator, rule=None)])
            mutants += [replace(mutant, operator=operator) for mutant in found]
    return mutants
