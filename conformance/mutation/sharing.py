"""Tries independent mutants of one operator in one copy. It settles only those that do as expected."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from conformance.edit.editor import DoesNotFit
from conformance.model import subjects
from conformance.model.facts import Reading
from conformance.model.results import Finding
from conformance.model.scorer import Alarm
from conformance.model.spans import Span
from conformance.mutation.independence import SharedCopy, inserts_code, takes_sibling
from conformance.mutation.operators import PARSING_RULE, Operator
from conformance.mutation.plan import Mutant, parses
from conformance.mutation.rule_scorer import Examination, RuleScorer
from conformance.mutation.trial import Trial
from conformance.source.tree import Tree

Group = tuple[int, ...]  # ranks among the mutants of a run
_Key = tuple[int | None, str | None]  # a server's rank, and a subject's key


class Surprise(Exception):
    """The shared copy shows something that cannot be put down to one member."""


class Sharing:
    def __init__(self, tree: Tree, scorer: RuleScorer, baseline: Examination) -> None:
        self._tree, self._scorer = tree, scorer
        self._alarms = Counter(baseline.scoring.alarms)
        self._passed = baseline.scoring.passed
        self._homes, self._lines = _homes(baseline.reading), _lines(baseline)
        self._labels = _labels(baseline.reading)
        self._taken = {(key[0], label) for key, label in self._labels.items()}
        self._compared = {_family(_key(it)) for it, found in baseline.findings if scorer.compares(found)}

    def groups(self, mutants: Sequence[Mutant]) -> list[Group]:
        """Every mutant once, in groups whose members need different subjects."""
        groups: dict[object, list[int]] = defaultdict(list)
        rounds: dict[tuple[str, _Key], set[int]] = defaultdict(set)
        for rank, mutant in enumerate(mutants):
            needed = _needed(mutant)
            if not needed or any(_family(key) in self._compared for key in needed):
                groups[rank].append(rank)
                continue
            busy = [rounds[mutant.operator.id, key] for key in needed]
            free = next(it for it in range(len(mutants)) if not any(it in each for each in busy))
            for each in busy:
                each.add(free)
            groups[mutant.operator.id, free].append(rank)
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
        if operator.breaks_syntax:
            return self._broken_files(members, seen)
        owners = _Owners(members)
        self._require_same_listing(_labels(seen.reading), operator, owners)
        if operator.kind == "defect":
            return self._defects(members, owners, copy, seen)
        # Where code is added, equal counts could hide one finding that is gained and another that is lost.
        gained = inserts_code(operator) and any(copy.authors(_places(found)) for _, found in seen.findings)
        if gained or Counter(seen.scoring.alarms) != self._alarms or self._passed - seen.scoring.passed:
            raise Surprise
        return [Trial(each, "quiet") for each in members]

    def _require_same_listing(self, labels: dict[_Key, str], operator: Operator, owners: "_Owners") -> None:
        """Keys must mean what they did. A name that another member gave up would have clashed without it."""
        if any(not owners.of(key) for key in labels.keys() ^ self._labels.keys()):
            raise Surprise
        for key, label in self._labels.items():
            new = labels.get(key)
            if new == label:
                continue
            if new is None or len(owners.of(key)) != 1:
                raise Surprise
            if (key[0], new) in self._taken and not takes_sibling(operator):
                raise Surprise

    def _broken_files(self, members: Sequence[Mutant], seen: Examination) -> list[Trial | None]:
        """Only what is said of the broken files counts, as for a mutant that is tried alone."""
        new = Counter(seen.scoring.alarms) - self._alarms
        accused = {alarm for alarm in new if alarm.red and _is_file(alarm.subject)}
        rights = [Alarm(rule=PARSING_RULE, subject=each.subject.key) for each in members]
        if not self._homes <= _homes(seen.reading) or not accused.issubset(rights):
            raise Surprise
        return [
            Trial(each, "caught", (PARSING_RULE,)) if right in accused else None
            for each, right in zip(members, rights, strict=True)
        ]

    def _defects(
        self, members: Sequence[Mutant], owners: "_Owners", copy: SharedCopy, seen: Examination
    ) -> list[Trial | None]:
        operator = members[0].operator
        by_place, compares_on_purpose = inserts_code(operator), takes_sibling(operator)
        red: list[set[Alarm]] = [set() for _ in members]
        unplaced: Counter[Alarm] = Counter()
        common: set[str | None] = set()  # rules that accuse a subject that is no member's own
        doubted: set[int] = set()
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
        gained, lost = unplaced - self._alarms, self._alarms - unplaced
        for alarm in {*gained, *lost, *(self._passed - seen.scoring.passed)}:
            if alarm not in gained and alarm not in lost and (alarm.rule, _key(alarm)) in placed:
                continue
            ranks = owners.of(_key(alarm))
            if not ranks and alarm not in gained and self._hides_nothing(alarm, operator, seen):
                continue
            if len(ranks) != 1:
                raise Surprise
            if by_place and (alarm in lost or (alarm in gained and alarm.red)):
                doubted.add(ranks[0])  # any member's code may be the cause
            elif alarm in gained:
                red[ranks[0]].add(alarm)
        if doubted:
            return [None] * len(members)
        return [_caught(each, alarms, common) for each, alarms in zip(members, red, strict=True)]

    def _hides_nothing(self, alarm: Alarm, operator: Operator, seen: Examination) -> bool:
        """Of a subject that is no member's own, and that lost a finding or is no longer judged."""
        if alarm in self._alarms:
            return _lines(seen)[alarm] <= self._lines[alarm]
        return self._scorer.gives_way(alarm.rule, operator.rule)


class _Owners:
    """The members that a subject belongs to."""

    def __init__(self, members: Sequence[Mutant]) -> None:
        self._exact: dict[_Key, list[int]] = defaultdict(list)
        self._within: dict[_Key, list[int]] = defaultdict(list)
        for rank, mutant in enumerate(members):
            for key in _needed(mutant):
                self._exact[key].append(rank)
                self._within[_family(key)].append(rank)

    def of(self, key: _Key) -> list[int]:
        return self._exact.get(key) or self._within.get(_family(key), [])


def _caught(mutant: Mutant, alarms: set[Alarm], common: set[str | None]) -> Trial | None:
    """A rule that accuses the server or a unit may name only the first place, and so skip this member."""
    right = Alarm(rule=mutant.operator.rule, server=mutant.server, subject=mutant.subject.key)
    reacted = {alarm.rule for alarm in alarms if alarm.red and alarm.rule}
    return Trial(mutant, "caught", tuple(sorted(reacted))) if right in alarms and common <= reacted else None


def _needed(mutant: Mutant) -> list[_Key]:
    return [(mutant.server, key) for key in mutant.reach]


def _key(alarm: Alarm) -> _Key:
    return alarm.server, alarm.subject


def _family(key: _Key) -> _Key:
    """An argument belongs to its tool or prompt."""
    server, subject = key
    return server, subject.partition("/")[0] if subject and not _is_file(subject) else subject


def _is_file(subject: str | None) -> bool:
    return subject is not None and subject.startswith("file:")


def _places(found: Finding) -> Iterable[Span]:
    return (found.location, *(step.location for step in found.call_path))


def _lines(seen: Examination) -> dict[Alarm, Counter[str]]:
    """The lines of source that each alarm points at."""
    lines: dict[Alarm, Counter[str]] = defaultdict(Counter)
    for alarm, found in seen.findings:
        lines[alarm][found.source_line] += 1
    return lines


def _homes(reading: Reading) -> set[str]:
    """The files that create a server. Without its server, a broken file is reported in another way."""
    return {server.location.path for server in reading.servers}


def _labels(reading: Reading) -> dict[_Key, str]:
    return {
        (rank, subject.key): subject.label
        for rank, server in enumerate(reading.servers)
        for listed in (subjects.tools, subjects.resources, subjects.prompts, subjects.arguments)
        for subject, _ in listed(server)
    }
