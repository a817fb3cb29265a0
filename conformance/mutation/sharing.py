"""Tries independent mutants of one operator in one copy. It settles only those that do as expected."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from conformance.edit.editor import DoesNotFit
from conformance.model.results import Finding
from conformance.model.scorer import Alarm
from conformance.model.spans import Span
from conformance.model.subjects import is_file
from conformance.mutation.independence import SharedCopy, inserts_code, takes_sibling
from conformance.mutation.operators import PARSING_RULE, Operator
from conformance.mutation.plan import Mutant, parses
from conformance.mutation.rule_scorer import Examination, RuleScorer
from conformance.mutation.snapshots import Key, Snapshot
from conformance.mutation.trial import Trial
from conformance.source.tree import Tree

Group = tuple[int, ...]  # ranks among the mutants of a run


class Surprise(Exception):
    """The shared copy shows something that cannot be put down to one member."""


class Sharing:
    def __init__(self, tree: Tree, scorer: RuleScorer, baseline: Examination) -> None:
        self._tree, self._scorer = tree, scorer
        self._before = Snapshot(baseline)
        self._taken = {(key[0], label) for key, label in self._before.labels.items()}
        self._compared = {_family(_key(it)) for it, found in baseline.findings if scorer.compares(found)}

    def groups(self, mutants: Sequence[Mutant]) -> list[Group]:
        """Every mutant once, in groups whose members need different subjects."""
        groups: dict[object, list[int]] = defaultdict(list)
        rounds: dict[tuple[str, Key], set[int]] = defaultdict(set)
        for rank, mutant in enumerate(mutants):
            needed = _needed(mutant)
            if not needed or any(_family(key) in self._compared for key in needed):
                groups[rank].append(rank)
                continue
            busy = [rounds[mutant.operator.id, key] for key in needed]
            free = next(it for it in range(len(mutants)) if not any(it in each for each in busy))
            for each in busy:
                each.add(free)
            groups[mutant.operator.id, mutant.reach.distant_field, free].append(rank)
        return [tuple(group) for group in groups.values()]

    def trials(self, members: Sequence[Mutant]) -> list[Trial | None]:
        """None for a member that must be tried alone. Raises Surprise."""
        try:
            copy = SharedCopy(self._tree, [each.edits for each in members])
        except DoesNotFit:
            raise Surprise from None
        operator, paths = members[0].operator, {path for each in members for path in each.paths}
        if not operator.breaks_syntax and not all(parses(copy.tree, path) for path in paths):
            raise Surprise
        seen = self._scorer.examine(copy.tree)
        after = Snapshot(seen)
        if operator.breaks_syntax:
            return self._broken_files(members, after)
        owners = _Owners(members)
        self._require_same_listing(after.labels, operator, owners)
        if operator.kind == "defect":
            return self._defects(members, owners, copy, seen, after)
        # Where code is added, equal counts could hide one finding that is gained and another that is lost.
        gained = inserts_code(operator) and any(copy.authors(_places(found)) for _, found in seen.findings)
        if gained or after.alarms != self._before.alarms or self._before.passed - after.passed:
            raise Surprise
        return [Trial(each, "quiet") for each in members]

    def _require_same_listing(self, labels: dict[Key, str], operator: Operator, owners: "_Owners") -> None:
        """Keys must mean what they did. A name that another member gave up would have clashed without it."""
        if any(not owners.of(key) for key in labels.keys() ^ self._before.labels.keys()):
            raise Surprise
        for key, label in self._before.labels.items():
            new = labels.get(key)
            if new == label:
                continue
            if new is None or len(owners.of(key)) != 1:
                raise Surprise
            if (key[0], new) in self._taken and not takes_sibling(operator):
                raise Surprise

    def _broken_files(self, members: Sequence[Mutant], after: Snapshot) -> list[Trial | None]:
        """Only what is said of the broken files counts, as for a mutant that is tried alone."""
        accused = {
            alarm for alarm in after.alarms - self._before.alarms if alarm.red and is_file(alarm.subject)
        }
        rights = [Alarm(rule=PARSING_RULE, subject=each.subject.key) for each in members]
        # Without its server, a broken file is reported in another way.
        if self._before.server_files - after.server_files or not accused.issubset(rights):
            raise Surprise
        return [
            Trial(each, "caught", (PARSING_RULE,)) if right in accused else None
            for each, right in zip(members, rights, strict=True)
        ]

    def _defects(
        self,
        members: Sequence[Mutant],
        owners: "_Owners",
        copy: SharedCopy,
        seen: Examination,
        after: Snapshot,
    ) -> list[Trial | None]:
        operator = members[0].operator
        by_place, compares_on_purpose = inserts_code(operator), takes_sibling(operator)
        red: list[set[Alarm]] = [set() for _ in members]
        unplaced: Counter[Alarm] = Counter()
        common: set[str | None] = set()  # rules that accuse a subject that is no member's own
        for alarm, found in seen.findings:
            ranks, authors = owners.of(_key(alarm)), copy.authors(_places(found))
            if len(authors) > 1 or (authors and ranks and not authors <= set(ranks)):
                raise Surprise
            if self._scorer.compares(found) and ranks and not compares_on_purpose:
                raise Surprise
            if by_place and authors:
                red[min(authors)].add(alarm)
                common |= set() if ranks or not alarm.red else {alarm.rule}
            else:
                unplaced[alarm] += 1
        placed = {(alarm.rule, _key(alarm)) for alarms in red for alarm in alarms}
        gained, lost = unplaced - self._before.alarms, self._before.alarms - unplaced
        for alarm in {*gained, *lost, *(self._before.passed - after.passed)}:
            if alarm not in gained and alarm not in lost and (alarm.rule, _key(alarm)) in placed:
                continue
            if self._has_spilt(members[0], _key(alarm), after):
                if alarm.rule != operator.rule:
                    raise Surprise
                continue  # it earns no catch: the subject's own mutant is tried alone
            ranks = owners.of(_key(alarm))
            if not ranks and alarm not in gained and self._hides_nothing(alarm, operator, after):
                continue
            if len(ranks) != 1:
                raise Surprise
            if by_place and (alarm in lost or (alarm in gained and alarm.red)):
                return [None] * len(members)  # any member's code may be the cause
            if alarm in gained:
                red[ranks[0]].add(alarm)
        return [_caught(each, alarms, common) for each, alarms in zip(members, red, strict=True)]

    def _has_spilt(self, member: Mutant, key: Key, after: Snapshot) -> bool:
        """Whether a text that members rewrite, such as a constant, has changed another field of a subject."""
        field = member.reach.distant_field
        return bool(field) and self._before.served(key, but=field) != after.served(key, but=field)

    def _hides_nothing(self, alarm: Alarm, operator: Operator, after: Snapshot) -> bool:
        """Of a subject that is no member's own, and that lost a finding or is no longer judged."""
        if alarm in self._before.alarms:
            return after.lines[alarm] <= self._before.lines[alarm]
        return self._scorer.gives_way(alarm.rule, operator.rule)


class _Owners:
    """The members that a subject belongs to."""

    def __init__(self, members: Sequence[Mutant]) -> None:
        self._exact: dict[Key, list[int]] = defaultdict(list)
        self._within: dict[Key, list[int]] = defaultdict(list)
        for rank, mutant in enumerate(members):
            for key in _needed(mutant):
                self._exact[key].append(rank)
                self._within[_family(key)].append(rank)

    def of(self, key: Key) -> list[int]:
        return self._exact.get(key) or self._within.get(_family(key), [])


def _caught(mutant: Mutant, alarms: set[Alarm], common: set[str | None]) -> Trial | None:
    """A rule that accuses the server or a unit may name only the first place, and so skip this member."""
    right = Alarm(rule=mutant.operator.rule, server=mutant.server, subject=mutant.subject.key)
    reacted = {alarm.rule for alarm in alarms if alarm.red and alarm.rule}
    return Trial(mutant, "caught", tuple(sorted(reacted))) if right in alarms and common <= reacted else None


def _needed(mutant: Mutant) -> list[Key]:
    return [(mutant.server, key) for key in mutant.reach.keys]


def _key(alarm: Alarm) -> Key:
    return alarm.server, alarm.subject


def _family(key: Key) -> Key:
    """An argument belongs to its tool or prompt."""
    server, subject = key
    return server, subject.partition("/")[0] if subject and not is_file(subject) else subject


def _places(found: Finding) -> Iterable[Span]:
    return (found.location, *(step.location for step in found.call_path))
