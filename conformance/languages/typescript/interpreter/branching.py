"""Conditions: those that are known, those that are not, and those that an optional setting decides."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from conformance.languages.budget import BASE_BUDGET, Condition
from conformance.languages.typescript.interpreter.machine import Branch, Jump, Path
from conformance.languages.typescript.interpreter.states import is_primitive
from conformance.languages.typescript.interpreter.values import OPAQUE, Object, Thrown, Value

if TYPE_CHECKING:
    from conformance.languages.typescript.interpreter.core import Interpreter

_MAX_STEPS_WHEN_OFF = BASE_BUDGET // 2  # the rest is kept for the code that runs


def steered(rt: Interpreter, taken: Branch, other: Branch, following: Branch | None = None) -> Value:
    """While the setting is unset, `taken` runs. `following` is the code that it skips if it jumps."""
    tested, registrations = rt.assumptions.copy(), rt.registrations
    paths = rt.aside(taken)
    if all(isinstance(path.result, Thrown) for path in paths) and rt.registrations == registrations:
        # The code gives up without the setting, so it is not optional after all.
        for path in paths:
            rt.drop(path)
        rt.assuming = False
        _forget_unset(rt, tested)
        return other()
    jumps = following is not None and all(isinstance(path.result, Jump) for path in paths)
    missed = switched_off(rt, (lambda: other() or following()) if jumps and following else other)
    for path in (*paths, *missed):
        if not isinstance(path.result, Thrown):
            for target, name in path.changes:
                rt.assume(target, name)
    rt.assuming = True
    return rt.resume(paths)


def switched_off(rt: Interpreter, branch: Branch) -> list[Path]:
    """Reads code that does not run, for what it declares."""
    start, spent = rt.steps, rt.steps_when_off
    if spent > _MAX_STEPS_WHEN_OFF:
        return []
    idle, assuming, catching, rt.catching = start - rt.last_progress, rt.assuming, rt.catching, None
    rt.last_progress = start
    try:
        return rt.aside(branch, Condition("off"))
    finally:
        rt.steps_when_off = spent + rt.steps - start
        rt.last_progress, rt.assuming, rt.catching = rt.steps - idle, assuming, catching


def _forget_unset(rt: Interpreter, tested: Sequence[tuple[Object, str]]) -> None:
    for target, name in tested:
        if is_primitive(value := target.properties.get(name)) and not value:
            rt.store(target, name, OPAQUE)
