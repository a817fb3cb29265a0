"""Which calls write to standard output, and which streams a child process inherits."""

import re
from collections.abc import Iterable, Sequence

from conformance.languages.acting import Child
from conformance.languages.children import with_streams
from conformance.languages.library import selected
from conformance.languages.typescript.flow.referents import Library
from conformance.languages.typescript.flow.scopes import ASSIGNMENTS, part, scopes_of
from conformance.languages.typescript.syntax.parsing import Node, text_of
from conformance.languages.typescript.syntax.searches import mentions
from conformance.model.code import Call
from conformance.model.origins import Constant, Field, Items, Origin
from conformance.source.files import SourceFile

_PINO = ("pino", "pino.pino")
_ELSEWHERE = re.compile(r"\b(?:transport|stderrLevels|destination|stream)\b|\.\.\.")
_SWITCHED = re.compile(r"\b(?:enabled|silent)\b|\blevel\b(?!\s*:[^,}]*['\"](?:info|debug|trace)['\"])")
_REPLACES = (
    r"console\s*(?:\.\w+|\[[^\]\n]*\]|as any\)\.\w+)?\s*=(?![=>])|stdout(?: as any\))?\.write\s*=(?!=)"
    r"|(?:assign|defineProperty)\(\s*(?:console|globalThis)\b"
)


def logger_of(made: Library, arguments: Sequence[Node]) -> Library:
    """The result of a call. These loggers write to standard output unless they are told otherwise."""
    if made.name not in (*_PINO, "winston.createLogger"):
        return made
    options = " ".join(map(text_of, arguments))
    if (
        len(arguments) > 1
        or _ELSEWHERE.search(options)
        or (made.name not in _PINO and "Console(" not in options)
    ):
        return made
    is_known = all(it.type == "object" for it in arguments) and not _SWITCHED.search(options)
    return Library(made.name, "written" if is_known and not re.search(r"\?|&&", options) else "perhaps")


def replaced_writers(files: Iterable[SourceFile]) -> frozenset[str]:
    """The names, such as `console.log`, that the project points elsewhere. `console` stands for them all."""
    found = set()
    for file in (it for it in files if mentions(it, _REPLACES)):
        scopes = scopes_of(file)
        for name in scopes.written(_REPLACES.encode()):
            if name.type == "identifier" and scopes.binding(name):
                continue
            assignment = next((it for it in scopes.around(name)[:5] if it.type in ASSIGNMENTS), None)
            method = text_of(part(part(assignment, "left"), "property"))
            is_one = method not in ("", "console")
            found.add(
                "process.stdout.write" if method == "write" else f"console.{method}" if is_one else "console"
            )
    return frozenset(found)


def with_inherited_streams(call: Call) -> Call:
    """Node gives a child pipes unless its options say otherwise. Only `fork` starts from our own streams."""
    given = selected(call, ("stdio",))
    if not given and call.callee == "child_process.fork" and not selected(call, ("silent",)):
        is_known = all(isinstance(it, Items) for it in selected(call, (1, 2)))
        given = [Constant("inherit")] if is_known else []
    if not given:
        return call
    streams = given[0].items if isinstance(given[0], Items) else (given[0], given[0])
    shared = [rank < len(streams) and _is_ours(streams[rank], rank) for rank in (0, 1)]
    row = Child((), ("input",) if shared[0] else None, () if shared[1] else None)
    words = [it for it in selected(call, (0, 1)) if not (isinstance(it, Items) and it.keys)]
    return with_streams(call, row, words)


def _is_ours(stream: Origin, descriptor: int) -> bool:
    is_named = isinstance(stream, Field) and stream.name == ("stdin", "stdout")[descriptor]
    is_named = is_named and isinstance(stream, Field) and stream.of == Field("process")
    return is_named or stream in (Constant("inherit"), Constant(descriptor))
