"""Decides which rules a scorer answers for, and which operators and mutants put them to the test."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from conformance.checking import Settings
from conformance.model.errors import UsageError, unknown_choice
from conformance.model.facts import Reading
from conformance.mutation.operators import Operator, RemoveArgument, RenameArgument, SetText, load_operators
from conformance.mutation.outside.mapping import RuleMapping
from conformance.mutation.plan import Mutant, plan_mutants
from conformance.source.tree import Tree


def load_added_operators(folders: Iterable[str | Path], shipped: Iterable[Operator]) -> list[Operator]:
    taken = {operator.id for operator in shipped}
    added = []
    for folder in {Path(each).resolve(): Path(each) for each in folders}.values():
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


def without_ignored(
    operators: Sequence[Operator], settings: Settings, warn: Callable[[str], None]
) -> list[Operator]:
    """A defect cannot be left out: that would hide a blind rule."""
    ignored, harmless = settings.ignored_operators, [each.id for each in operators if each.rule is None]
    for name in ignored:
        if name not in harmless:
            raise UsageError(f"ignore-operators: {unknown_choice('harmless operator', name, harmless)}")
    if ignored:
        warn(f"not tried, as the configuration leaves them out: {', '.join(ignored)}")
    return [each for each in operators if each.id not in ignored]


def chosen(ids: Sequence[str], operators: Sequence[Operator], rules: Collection[str]) -> list[Operator]:
    """The operators that the user names. Each must bear on a scorer that claims these rules."""
    by_id = {operator.id: operator for operator in operators}
    for name in ids:
        if name not in by_id:
            raise UsageError(unknown_choice("operator", name, by_id))
        if not by_id[name].concerns(rules):
            rule = by_id[name].rule
            why = f"its rule, {rule}, is not on trial" if rule else "it does not suit the rules on trial"
            raise UsageError(f"the operator '{name}' cannot be tried: {why}")
    return [operator for operator in operators if operator.id in ids]


def refuse_unplaced(ids: Sequence[str], mutants: Sequence[Mutant]) -> None:
    placed = {mutant.operator.id for mutant in mutants}
    for name in ids:
        if name not in placed:
            raise UsageError(
                f"the operator '{name}' has nothing to change here: "
                "the sources lack what it edits, or already break its rule"
            )


def claimed_by_command(
    settings: Settings, mapping: RuleMapping | None, added: Iterable[Operator], warn: Callable[[str], None]
) -> list[str]:
    """With no mapping, every rule that has a weight or that one of the user's operators aims at.

    An id that is not ours is the user's own, if an operator aims at it.
    """
    aimed_at = dict.fromkeys(operator.rule for operator in added if operator.rule)
    foreign = [rule for rule in aimed_at if rule not in settings.rules and rule not in settings.inactive]
    available = [*settings.rules, *foreign]
    if mapping is None:
        weightless = {name for name, rule in settings.rules.items() if rule.weight == 0} - aimed_at.keys()
        return [rule for rule in available if rule not in weightless] or available
    warn_of_untried(mapping.rules, available, f"the {settings.profile} profile", settings, warn)
    claimed = [rule for rule in available if rule in mapping.rules]
    if not claimed:
        raise UsageError(f"the mapping names no rule of the {settings.profile} profile")
    return claimed


def warn_of_untried(
    named: Iterable[str],
    available: Collection[str],
    holder: str,
    settings: Settings,
    warn: Callable[[str], None],
) -> None:
    """Refuses a rule that does not exist at all."""
    untried = [rule for rule in dict.fromkeys(named) if rule not in available]
    known = [*settings.rules, *settings.inactive]
    for rule in untried:
        if rule not in known:
            raise UsageError(unknown_choice("rule", rule, known))
    if untried:
        warn(f"not tried, as {holder} leaves them out: {', '.join(untried)}")


def refuse_unknown_rules(added: Iterable[Operator], claimed: Iterable[str], settings: Settings) -> None:
    """A slip in `for-rules` would keep a harmless operator from ever being tried."""
    known = [*claimed, *settings.rules, *settings.inactive]
    for operator in added:
        for rule in (*operator.for_rules, *operator.not_for_rules):
            if rule not in known:
                raise UsageError(f"{operator.id}: {unknown_choice('rule', rule, set(known))}")


def plan(tree: Tree, reading: Reading, settings: Settings, operators: Sequence[Operator]) -> list[Mutant]:
    """A rule that we cannot check has no baseline of ours: its operators go wherever a harmless one would."""
    ours = [operator for operator in operators if operator.rule in (None, *settings.rules)]
    mutants = plan_mutants(tree, reading, settings, ours)
    for operator in operators:
        if operator.rule not in (None, *settings.rules):
            found = plan_mutants(tree, reading, settings, [replace(operator, rule=None)])
            mutants += [replace(mutant, operator=operator) for mutant in found]
    return [mutant for mutant in mutants if not _harms_a_requirement(mutant, settings)]


def _harms_a_requirement(mutant: Mutant, settings: Settings) -> bool:
    """Another URI for a required template, or another name for a required prompt, is not harmless.

    Nor is it certain that a tool with required arguments can lose one, or its name.
    """
    edits = mutant.operator.steps
    owner = (
        mutant.subject.label.rpartition(".")[0] if mutant.subject.kind == "argument" else mutant.subject.label
    )
    if owner in settings.required.arguments and any(
        isinstance(it, RemoveArgument | RenameArgument) for it in edits
    ):
        return mutant.operator.rule is None
    required = {
        ("resource", "uri"): settings.required.templates,
        ("prompt", "name"): settings.required.prompts,
    }
    return mutant.operator.rule is None and any(
        isinstance(edit, SetText)
        and edit.value != "$text"
        and mutant.subject.label in required.get((mutant.subject.kind, edit.field), ())
        for edit in edits
    )
