"""What the rules about sinks say of small real servers."""

from textwrap import dedent

from conformance.checking.kinds.base import Scope
from tests.checking.kinds.observing import shipped_rule


def faults(server, rules=("argument-injection", "path-escape")):
    seen = (it for rule in rules for it in shipped_rule(rule).check.observe(Scope(server, "declaration")))
    return [it for it in seen if it.status != "pass"]


def accused(server):
    return sorted(f"{it.case} {it.subject.label}.{it.values['argument'][1:-1]}" for it in faults(server))


def table(text):
    """Rows of `use: code`, with `ok` for code that is fine. A deeper line goes on with its row."""
    rows = []
    for line in dedent(text).strip().splitlines():
        if line.startswith(" "):
            rows[-1][1] += "\n" + line[2:]
        else:
            rows.append(line.split(": ", 1))
    return [(code, [] if use == "ok" else [use]) for use, code in rows]
