"""The journal of writes, and following several paths through the code. It knows no syntax."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from conformance.languages.budget import Budget, Condition
from conformance.languages.typescript.interpreter.states import (
    CONTENT,
    RESULT,
    Changes,
    content,
    forgotten,
    is_data,
    merged,
    restore,
    widened,
)
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    OPAQUE,
    Exited,
    Object,
    Thrown,
    Value,
    either,
)

Branch = Callable[[], Value]

_ELEMENTS_A_STEP = 8
_ALWAYS_AFFORDABLE = 1_000  # elements: a listing is still read after the budget is spent


class Jump(Struct, frozen=True):
    kind: str  # return, break or continue
    label: str = ""


class Path(Struct):
    """One way through some code."""

    result: Value  # a value, a Jump or a Thrown
    changes: Changes
    conditions: tuple[Condition, ...]


class _Journal(Struct):
    clock: int
    conditions: tuple[Condition, ...]
    waiting: Sequence[Path]  # these jumped ahead, and join the running path where they land
    before: Changes = {}


class Machine(Budget):
    def __init__(self) -> None:
        super().__init__()
        self.journals: list[_Journal] = []
        self.registrations = 0
        self.catching: tuple[int, list[Path]] | None = None  # the innermost `try`, and what may throw in it

    def afford(self, elements: int) -> bool:
        if elements > _ALWAYS_AFFORDABLE and self.exhausted:
            return False
        self.steps += elements // _ELEMENTS_A_STEP
        return True

    def progress(self) -> None:
        self.registrations += 1
        self.last_progress = self.steps

    def store(self, target: Object, name: str, value: Value) -> None:
        if self.journals and target.born < self.journals[-1].clock:
            self.journals[-1].before.setdefault((target, name), target.properties.get(name, ABSENT))
        elif name in target.assumed and name != RESULT:
            target.assumed -= {name}
        if value is ABSENT:
            target.properties.pop(name, None)
        else:
            target.properties[name] = value
        if self.assuming and is_data(value):
            self.assume(target, name)

    def assume(self, target: Object, name: str) -> None:
        """What the property holds depends on an optional setting."""
        if name not in target.assumed:
            self.steps += len(target.assumed) // 64
            target.assumed |= {name}

    def will_change(self, collection: Object) -> None:
        journal = self.journals[-1] if self.journals else None
        if journal and collection.born < journal.clock and (collection, CONTENT) not in journal.before:
            journal.before[collection, CONTENT] = before = content(collection, CONTENT)
            self.steps += len(before.members) // 16

    def forget(self, value: Value) -> None:
        """After code that could not be followed may have changed it."""
        changes = forgotten(value)
        self.afford(len(changes))
        self.write(changes)

    def write(self, changes: Changes) -> None:
        for (target, name), value in changes.items():
            if name == CONTENT:
                self.will_change(target)
            elif self.journals and target.born < self.journals[-1].clock:
                self.journals[-1].before.setdefault((target, name), content(target, name))
            restore(target, name, value)

    def aside(self, branch: Branch, condition: Condition | None = None) -> list[Path]:
        """Runs a branch and undoes its writes. The paths through it hold them."""
        depth, result = len(self.journals), None
        self._open((), (*self.conditions, condition) if condition else self.conditions)
        try:
            result = branch()
        except Thrown as thrown:
            result = thrown.with_traceback(None)
        finally:
            paths = self.unwind(depth, result)
        return paths

    def _open(self, waiting: Sequence[Path], conditions: tuple[Condition, ...]) -> None:
        self.clock += 1
        self.journals.append(_Journal(self.clock, self.conditions, waiting))
        self.conditions = conditions

    def unwind(self, depth: int, result: Value) -> list[Path]:
        """Goes back to where there were `depth` journals, and gives every path from there."""
        paths = [Path(result, {}, self.conditions)]
        while len(self.journals) > depth:
            journal = self.journals.pop()
            self.conditions = journal.conditions
            changes = {key: content(*key) for key in journal.before}
            for key, before in journal.before.items():
                restore(*key, before)
            for path in paths:
                path.changes = changes | path.changes
                self.steps += len(path.changes) // 16
            if journal.waiting:
                paths = self._grouped([*journal.waiting, *paths])
        return paths

    def _grouped(self, paths: Iterable[Path]) -> list[Path]:
        """One path for each way to end."""
        groups: dict[object, list[Path]] = {}
        for path in paths:
            end = path.result
            key = end if isinstance(end, Jump) else type(end) if isinstance(end, Thrown) else None
            groups.setdefault(key, []).append(path)
        return [self.joined(group) for group in groups.values()]

    def joined(self, paths: Sequence[Path]) -> Path:
        if len(paths) == 1:
            return paths[0]
        results = [path.result for path in paths]
        if isinstance(result := results[0], Thrown):
            result = type(result)(either(it.value for it in results), result.place)
        elif not isinstance(result, Jump):
            result = either(results)
        conditions = (*self.conditions, Condition("conditional"))
        return Path(result, merged([path.changes for path in paths], self.afford), conditions)

    def resume(self, paths: Sequence[Path]) -> Value:
        """Goes on along all of them. One that throws is left out, as no server that starts takes it."""
        paths = self._grouped(paths)
        failed = [path for path in paths if isinstance(path.result, Thrown)]
        alive = [path for path in paths if not isinstance(path.result, Thrown)]
        if not alive:
            chosen = min(failed, key=lambda path: isinstance(path.result, Exited))
            self.write(chosen.changes)
            raise chosen.result
        for path in failed:
            self.drop(path)
        running, *waiting = sorted(alive, key=lambda path: isinstance(path.result, Jump))
        if waiting:
            self._open(waiting, running.conditions)
        self.write(running.changes)
        return running.result

    def drop(self, path: Path) -> None:
        """Keeps a path that throws for the `catch` that would get it."""
        if self.catching and not isinstance(path.result, Exited):
            depth, caught = self.catching
            earlier = {key: content(*key) for it in self.journals[depth:] for key in it.before}
            self.steps += len(earlier) // 8
            caught.append(Path(path.result, earlier | path.changes, path.conditions))

    def land(self, depth: int, result: Value, jumps: Sequence[Jump]) -> Value:
        """Where these jumps lead: the paths that took them join the one that came here in order."""
        if len(self.journals) == depth:
            if isinstance(result, Thrown):
                raise result
            return None if result in jumps else result
        paths = self.unwind(depth, result)
        for path in paths:
            if path.result in jumps:
                path.result = None
        return self.resume(paths)

    def fork(self, branches: Sequence[Branch]) -> Value:
        if len(branches) < 2:
            return branches[0]() if branches else OPAQUE
        choice = object()
        return self.resume(
            [path for it in branches for path in self.aside(it, Condition("conditional", choice))]
        )

    def repeatedly(self, branch: Branch) -> Value:
        """For code that runs any number of times: what it changes may have changed further."""
        paths = self.aside(branch, Condition("conditional"))
        for path in paths:
            path.changes = widened(path.changes)
        return self.resume([Path(None, {}, (*self.conditions, Condition("conditional"))), *paths])
