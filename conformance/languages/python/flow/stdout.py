"""Whether a server speaks over standard output, and what else is written there."""

import ast
import re
from collections.abc import Iterator

from conformance.languages.python.flow.streams import CAPTURE, CONSOLE_MAKERS, Keywords, console, writing
from conformance.languages.python.flow.structured_logs import is_log_call, log_use
from conformance.languages.python.frameworks.registry import Event, Reader, ServerState
from conformance.languages.python.interpreter.machine import Condition
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    External,
    Module,
    Value,
    options_of,
)
from conformance.languages.python.syntax.parsing import parse, span_of
from conformance.model.code import Call, StdoutUse
from conformance.model.facts import Stdio
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_REDIRECTS = ("contextlib.redirect_stdout", CAPTURE)
_DIVERTS = re.compile(r"redirect_stdout\(|\.capture\(\)")
_OPENS_STDIO = ("mcp.server.stdio.stdio_server", "mcp.stdio_server")
_HTTP_TRANSPORT = re.compile(r"mcp\.server\.(?:sse|streamable_http)")
_FIRST_TO_DIVERT = {"mcp": (2,), "fastmcp": (4,)}  # while serving, they point descriptor 1 at stderr
_SIGN = re.compile(r"print\((?<![^\Wp]print\()|stdout")
_NAMES_STDOUT = re.compile(r"sys\.(?:__)?stdout|from sys import")
_REPLACES = re.compile(r"^[ \t]*(?:sys\.stdout|builtins\.print) *= *(?!.*(?:TextIOWrapper|codecs))", re.M)
_SWITCH = re.compile(r"(?i)debug|verbos|quiet|silent|stdio|transport|isatty|interactive")


def _note_call(reader: Reader, callee: Value, call: Arguments) -> None:
    if not isinstance(callee, External):
        return
    if callee.name in _OPENS_STDIO or (
        (writing(callee, call.positional, call.keywords) or is_log_call(callee.name))
        and not call.is_open
        and all(
            it.yielded is None for it in reader.interpreter.frames
        )  # what follows a `yield` is the shutdown
        and not any(isinstance(it, External) and it.name in _REDIRECTS for it in reader.interpreter.contexts)
    ):
        reader.note(callee, call)


library = Library()
library.on_escape.append(_note_call)


@library.model(*CONSOLE_MAKERS)
def _console(reader: Reader, call: Arguments) -> Value:
    return console({"file": call.get(None, "file", OPAQUE)} if call.is_open else call.keywords)


def use_of_call(reader: Reader, callee: External, positional: list[Value], keywords: Keywords) -> StdoutUse:
    return log_use(reader) if is_log_call(callee.name) else writing(callee, positional, keywords)


def stdout_use(file: SourceFile, location: Span, use: StdoutUse = "") -> StdoutUse:
    """What a call there does to standard output."""
    if any(span.contains(location) for span in file.derived(_diverted)):
        return "diverted"
    if use != "written":
        return use
    return "perhaps" if any(span.contains(location) for span in file.derived(_switched)) else "written"


def _nodes(file: SourceFile) -> Iterator[ast.AST]:
    if module := parse(file).module:
        yield from ast.walk(module)


def _diverted(file: SourceFile) -> list[Span]:
    return [
        span_of(file, node)
        for node in (_nodes(file) if _DIVERTS.search(file.text) else ())
        if isinstance(node, ast.With) and any(_DIVERTS.search(ast.unparse(it)) for it in node.items)
    ]


def _switched(file: SourceFile) -> list[Span]:
    tests = (node for node in _nodes(file) if isinstance(node, ast.If))
    return [span_of(file, node) for node in tests if _SWITCH.search(ast.unparse(node.test))]


def _never_serves(reader: Reader, branch: Condition, start: Event | None) -> bool:
    last, frame = reader.interpreter.branch_ends.get(branch, (None, None))
    if isinstance(last, ast.Expr) and isinstance(last.value, ast.Call):
        return ast.unparse(last.value.func).endswith(("exit", "quit"))
    if isinstance(last, ast.Return):  # from a function that would have gone on to the start
        return start is not None and frame in start.frames
    return isinstance(last, ast.Raise)


def stdio_of(
    reader: Reader, server: ServerState, own: set[SourceFile], files: list[SourceFile]
) -> Stdio | None:
    """`own` are the files that any start of the server imports."""
    events = [it for it in reader.events if all(each.kind == "conditional" for each in it.conditions)]
    starts = {it: _is_stdio(it, events) for it in events if any(it.call is run for run in server.runs)}
    possible = [it for it in starts if starts[it]] or [it for it in starts if starts[it] is None]
    if (starts and not possible) or (server.framework.name == "mcp-lowlevel" and _only_over_http(reader)):
        return None
    start = possible[0] if possible else None
    others = [it for it in starts if starts[it] is False]
    package = "fastmcp" if server.framework.distributions[0] == "fastmcp" else "mcp"
    diverts = "mcp" in server.framework.distributions or package == "fastmcp"
    diverts = diverts and reader.version(package) >= _FIRST_TO_DIVERT[package] and not _needs_mcp_1(server)
    # The official SDK enters the lifespan once the stream is diverted; fastmcp does so before.
    lifespan = None if diverts and package == "mcp" else server.lifespan
    writes = []
    for event in events:
        following = [it for it in possible if not _apart(event, it)]
        if (following or not possible) and not (diverts and any(map(_opens_stdio, event.contexts))):
            writes.append(_early_write(reader, event, next(iter(following), None), others, own, lifespan))
    return Stdio(
        certain=bool(start and starts[start]) and not any(it.derived(_replaces_stdout) for it in files),
        early_calls=tuple(dict.fromkeys(filter(None, writes))),
        handlers_may_write=not diverts and any(it.derived(_may_write) for it in files),
    )


def _only_over_http(reader: Reader) -> bool:
    """A low-level server has no transport but those that the project imports."""
    texts = [file.text for file in reader.interpreter.layout.tree.ending(".py")]
    return not any("stdio" in it for it in texts) and any(map(_HTTP_TRANSPORT.search, texts))


def _apart(write: Event, start: Event) -> bool:
    """Whether they lie on different sides of one condition."""
    return any(ours.excludes(theirs) for ours in write.conditions for theirs in start.conditions)


def _opens_stdio(value: Value) -> bool:
    return isinstance(value, External) and value.name in _OPENS_STDIO


def _may_write(file: SourceFile) -> bool:
    """Whether a call looks like a write, which is far cheaper to tell than what handlers reach."""
    if ("stdout" in file.text and _NAMES_STDOUT.search(file.text)) or _imports_printer(file):
        return True
    if not (("print(" in file.text or "stdout" in file.text) and _SIGN.search(file.text)):
        return False
    for call in (node for node in _nodes(file) if isinstance(node, ast.Call)):
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
        if name in ("print", "pprint", "pp"):
            if not any(it.arg == "file" and "stderr" in ast.unparse(it.value) for it in call.keywords):
                return True
        elif name in ("write", "writelines", "StreamHandler", "basicConfig") and "stdout" in file.text:
            return True
    return False


def _imports_printer(file: SourceFile) -> bool:
    return any(it in file.text for it in ("from rich", "import rich", "structlog")) or (
        "echo" in file.text and any(it in file.text for it in ("click", "typer"))
    )


def _replaces_stdout(file: SourceFile) -> bool:
    return ("sys.stdout" in file.text or "builtins.print" in file.text) and bool(_REPLACES.search(file.text))


def _needs_mcp_1(server: ServerState) -> bool:
    return bool(server.decorators) or server.instance.is_a("mcp.server.fastmcp.FastMCP")


def _is_stdio(start: Event, events: list[Event]) -> bool | None:
    assert isinstance(start.subject, ServerState)
    method = getattr(getattr(start.call.node, "func", None), "attr", "")
    if method not in ("run", "run_async"):
        return "stdio" in method if re.search("stdio|http|sse|mount", method) else None
    if start.subject.framework.name == "mcp-lowlevel":
        earlier = events[: events.index(start)]
        return any(_opens_stdio(it.subject) and it.within[:1] == start.within[:1] for it in earlier) or None
    transport = start.call.get(0, "transport")
    if transport is None:
        return None if start.call.is_open else True
    options = list(options_of(transport))
    if all(isinstance(it, str) for it in options) and len({it == "stdio" for it in options}) == 1:
        return bool(options[0] == "stdio")
    return None


def _early_write(
    reader: Reader,
    write: Event,
    start: Event | None,
    others: list[Event],
    own: set[SourceFile],
    lifespan: Value,
) -> Call | None:
    if not isinstance(write.subject, External) or _opens_stdio(write.subject):
        return None
    needed = own | {start.call.file} if start else own
    on_import = any(
        isinstance(it.scope, Module) and it.body is it.scope.tree.body and it.scope.file in needed
        for it in write.within
    )
    in_lifespan = lifespan is not None and any(it.callee is lifespan for it in write.within[:1])
    if start and write.within[:1] == start.within[:1]:
        if reader.events.index(write) > reader.events.index(start):
            return None
    elif not on_import and not in_lifespan and not (start and _goes_on_to(write, start)):
        return None
    location = span_of(write.call.file, write.call.node)
    doubts = set(write.conditions).difference(start.conditions if start else ())
    if doubts and (
        any(doubts.issubset(it.conditions) for it in others)
        or any(_never_serves(reader, it, start) for it in doubts)
    ):
        return None
    use = use_of_call(reader, write.subject, write.call.positional, write.call.keywords)
    return (
        Call("external", write.subject.name, location, stdout="perhaps" if doubts else use) if use else None
    )


def _goes_on_to(write: Event, start: Event) -> bool:
    """A `__main__` block prints, then calls the command, which is evaluated only once."""
    if not (write.within and start.within and (command := start.within[0].callee)):
        return False
    script = write.within[0]
    if not script.scope or script.scope.module.file is not write.call.file:
        return False
    names = (it for statement in script.body for it in ast.walk(statement) if isinstance(it, ast.Name))
    return any(
        script.scope.values.get(it.id) is command
        and script.body[0].lineno <= write.call.node.lineno < it.lineno
        for it in names
    )
