"""Whether a server speaks over standard output, and what else is written there."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from msgspec.structs import replace

from conformance.languages.budget import Condition
from conformance.languages.children import child_row, with_streams
from conformance.languages.library import library_of, selected
from conformance.languages.printing import StdoutUse
from conformance.languages.python.flow import listening
from conformance.languages.python.flow.dead_code import dead_branches, dormant_branches
from conformance.languages.python.flow.except_blocks import library_calls
from conformance.languages.python.flow.log_levels import may_stay_silent, sets_up_logging
from conformance.languages.python.flow.returns import own_nodes
from conformance.languages.python.flow.streams import (
    CAPTURE,
    CONSOLE_MAKERS,
    Keywords,
    console,
    writing,
)
from conformance.languages.python.flow.structured_logs import is_log_call, log_use
from conformance.languages.python.frameworks.registry import Event, Reader, ServerState
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    External,
    Module,
    Scope,
    Value,
    options_of,
)
from conformance.languages.python.syntax.parsing import parse, span_of
from conformance.languages.python.syntax.spelling import spelling
from conformance.languages.python.syntax.walking import children, walk
from conformance.model.code import Call, Passed
from conformance.model.facts import Transport
from conformance.model.origins import UNTRACED, Constant, Items, Origin
from conformance.model.regexes import regex
from conformance.model.spans import Span
from conformance.source.files import SourceFile

_TABLE = library_of("python")
_child_row = lru_cache(maxsize=4096)(partial(child_row, _TABLE))
_STARTS_CHILD = {"subprocess", "system", "popen", "create_subprocess_exec", "create_subprocess_shell"}
_SHARES_OUTPUT = {"run", "call", "check_call", "Popen", *_STARTS_CHILD}
_REDIRECTS = ("contextlib.redirect_stdout", CAPTURE)
_DIVERTS = ("redirect_stdout(", ".capture()")
_OPENS_STDIO = ("mcp.server.stdio.stdio_server", "mcp.stdio_server")
_HTTP_TRANSPORT = regex(r"mcp\.server\.(?:sse|streamable_http)")
_FIRST_TO_DIVERT = {"mcp": (2,), "fastmcp": (4,)}  # while serving, they point descriptor 1 at stderr
_PRINTS = {"print", "pprint", "pp"}
_PRINTING_NAMES = {"rich", "structlog", "echo", "secho", "input", "dictConfig"}
_REPLACED = ("sys.stdout", "builtins.print")
_BY_DESCRIPTOR = regex(r"(?:write|writev|open)\(\s*1\b|/dev/(?:stdout|fd/1)|os\.write|import.*\bwrite\b")
_MOVES_DESCRIPTOR = regex(r"dup2\((?<=\bdup2\()")  # a pattern that starts with plain text is found faster
_REWRAPS = regex("TextIOWrapper|codecs")
_SWITCH = regex(r"(?i)debug|verbos|quiet|silent|stdio|transport|isatty|interactive")


def _note_call(reader: Reader, callee: Value, call: Arguments) -> None:
    if not isinstance(callee, External):
        return
    if callee.name in _OPENS_STDIO:
        reader.note(callee, call)
        return
    is_diverted = any(
        isinstance(it, External) and it.name in _REDIRECTS for it in reader.interpreter.contexts
    )
    writes = not is_diverted and (writing(callee, call.positional, call.keywords) or is_log_call(callee.name))
    if (writes or sets_up_logging(callee.name) or _child_row(callee.name)) and not call.is_open:
        # What follows a `yield` is the shutdown, unless it ends a `with` block on the way.
        resumed = [it.yielded for it in reader.interpreter.frames if it.yielded is not None]
        if not resumed or (len(resumed) == 1 and _ends_a_block(reader)):
            reader.note(callee, call)
            reader.events[-1].leaving = resumed[0] if resumed else None


def _note_handlers(reader: Reader, node: ast.Try, scope: Scope) -> None:
    """Libraries are taken not to fail, but where one does, the handler may print."""
    now = reader.interpreter
    for handler in node.handlers:
        failure = Condition("conditional")
        for callee, call in library_calls(handler.body, scope):
            if writing(callee, call.positional, call.keywords) or is_log_call(callee.name):
                now.branch_ends[failure] = (handler.body[-1], now.frames[-1])
                with now.machine.under(failure):
                    _note_call(reader, callee, call)


def _ends_a_block(reader: Reader) -> bool:
    """Whether the one generator that is running was called by a `with` that ends without a pause."""
    running = (node for node, count in reader.interpreter.running.items() if count)
    generators = [it for it in running if _yields(children(it))]
    scope = reader.interpreter.last_scope.get(generators[0]) if len(generators) == 1 else None
    return bool(scope and scope.called_at and scope.called_at.node in scope.called_at.file.derived(_managers))


def _yields(body: Sequence[ast.AST]) -> bool:
    return any(isinstance(it, ast.Yield) for it in own_nodes(body))


def _managers(file: SourceFile) -> set[ast.expr]:
    blocks = (it for it in _nodes(file) if isinstance(it, ast.With | ast.AsyncWith) and not _yields(it.body))
    return {item.context_expr for block in blocks for item in block.items}


library = Library()
library.on_escape.append(_note_call)
library.on_unraised.append(_note_handlers)
library.include(listening.library)


@library.model(*CONSOLE_MAKERS)
def _console(reader: Reader, call: Arguments) -> Value:
    return console({"file": call.get(None, "file", OPAQUE)} if call.is_open else call.keywords)


def use_of_call(reader: Reader, callee: External, positional: list[Value], keywords: Keywords) -> StdoutUse:
    return log_use(reader) if is_log_call(callee.name) else writing(callee, positional, keywords)


def marked(file: SourceFile, call: Call, use: StdoutUse = "") -> Call:
    """With what it does to standard output at its place."""
    if not use and not file.derived(_has_marks):
        return call
    if any(span.contains(call.location) for span in file.derived(_diverted)):
        return replace(call, contained=("prints",))
    may_lead_to_output = bool(use) or call.kind == "project"
    if may_lead_to_output and any(it.contains(call.location) for it in file.derived(dormant_branches)):
        is_dead = any(it.contains(call.location) for it in file.derived(dead_branches))
        return replace(call, contained=("prints",)) if is_dead else _printing(call, "perhaps")
    is_switched = use == "written" and any(span.contains(call.location) for span in file.derived(_switched))
    return _printing(call, "perhaps" if is_switched else use)


def with_child(file: SourceFile, call: Call) -> Call:
    """With the streams that the process it starts, if any, inherits."""
    if row := _child_row(call.callee):
        is_switched = any(span.contains(call.location) for span in file.derived(_switched))
        return with_streams(call, row, selected(call, row.command), is_certain=not is_switched)
    return call


def _origin(value: Value, depth: int = 0) -> Origin:
    if isinstance(value, list | tuple) and not depth:
        return Items(tuple(_origin(it, 1) for it in value))
    if isinstance(value, str):
        return Constant(str.__str__(value))
    return Constant(value) if value is None or isinstance(value, bool) else UNTRACED


def _printing(call: Call, use: StdoutUse) -> Call:
    if not use:
        return call
    return (
        replace(call, effects=("prints",))
        if use == "written"
        else replace(call, possible_effects=("prints",))
    )


def _nodes(file: SourceFile) -> Iterator[ast.AST]:
    if module := parse(file).module:
        yield from walk(module)


def _has_marks(file: SourceFile) -> bool:
    return bool(file.derived(_diverted) or file.derived(dormant_branches))


def _diverted(file: SourceFile) -> list[Span]:
    return [
        span_of(file, node)
        for node in (_nodes(file) if _names_diversion(file.text) else ())
        if isinstance(node, ast.With) and any(_names_diversion(ast.unparse(it)) for it in node.items)
    ]


def _names_diversion(code: str) -> bool:
    return any(it in code for it in _DIVERTS)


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


def transport_of(
    reader: Reader, server: ServerState, own: set[SourceFile], files: list[SourceFile]
) -> tuple[Transport, list[Call]]:
    """With the writes on the way to its start. `own` are the files that any start of the server imports."""
    events = [it for it in reader.events if all(each.kind == "conditional" for each in it.conditions)]
    starts = {it: _is_stdio(it, events) for it in events if any(it.call is run for run in server.runs)}
    possible = [it for it in starts if starts[it]] or [it for it in starts if starts[it] is None]
    addresses = listening.addresses(reader, server, [it for it in starts if starts[it] is False])
    authenticates = bool(addresses) and listening.authenticates(reader, server)
    if (starts and not possible) or (server.framework.name == "mcp-lowlevel" and _only_over_http(reader)):
        return Transport(kind="http", certain=True, addresses=addresses, authenticates=authenticates), []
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
            # A thread races with the diversion, where there is one.
            sure = set() if diverts else reader.interpreter.machine.concurrent
            made = replace(event, conditions=tuple(it for it in event.conditions if it not in sure))
            after = next(iter(following), None)
            is_late = after is not None and events.index(event) > events.index(after)
            write = _early_write(reader, made, after, others, own, lifespan, is_late=is_late)
            if write and "prints" in write.effects and may_stay_silent(event, events, files):
                write = replace(write, effects=(), possible_effects=("prints",))
            writes.append(write)
    # Replacing the stream by hand leaves every write in doubt; the handlers' are still diverted.
    certain = bool(start and starts[start]) and not any(it.derived(_replaces_stdout) for it in files)
    transport = Transport(
        kind="stdio",
        certain=certain,
        diverts_stdout="while-serving" if diverts else "never",
        addresses=addresses,
        authenticates=authenticates,
    )
    return transport, list(dict.fromkeys(filter(None, writes)))


def _only_over_http(reader: Reader) -> bool:
    """A low-level server has no transport but those that the project imports."""
    names = {name for file in reader.interpreter.layout.tree.ending(".py") for name in spelling(file).names}
    return not any("stdio" in it for it in names) and any(map(_HTTP_TRANSPORT.match, names))


def _apart(write: Event, start: Event) -> bool:
    """Whether they lie on different sides of one condition."""
    return any(ours.excludes(theirs) for ours in write.conditions for theirs in start.conditions)


def _opens_stdio(value: Value) -> bool:
    return isinstance(value, External) and value.name in _OPENS_STDIO


def may_print(file: SourceFile) -> bool:
    """Whether it names a way to write, which is far cheaper to tell than what handlers reach."""
    names = spelling(file).names
    if names & _PRINTING_NAMES or ("sys" in names and names & {"stdout", "__stdout__"}):
        return True
    if _BY_DESCRIPTOR.search(file.text):
        return True
    to_stderr = set()
    for node in _nodes(file) if names & _PRINTS else ():
        if isinstance(node, ast.Call):
            if any(it.arg == "file" and "stderr" in ast.unparse(it.value) for it in node.keywords):
                to_stderr.add(node.func)
        elif node not in to_stderr and {getattr(node, it, "") for it in ("id", "attr", "name")} & _PRINTS:
            return True
    return False


def may_start_child(file: SourceFile) -> bool:
    return not _STARTS_CHILD.isdisjoint(spelling(file).names)


def may_share_output(file: SourceFile) -> bool:
    """Most children are captured, and to see that here spares a walk from every handler."""
    for node in _nodes(file) if may_start_child(file) else ():
        if (
            isinstance(node, ast.Call)
            and {getattr(node.func, it, "") for it in ("id", "attr")} & _SHARES_OUTPUT
        ):
            is_other = ast.unparse(node.func).endswith(
                ("platform.system", "mcp.run", "asyncio.run", "server.run")
            )
            kept = (it for it in node.keywords if it.arg in ("stdout", "capture_output"))
            if not is_other and all(ast.unparse(it.value) in ("None", "False") for it in kept):
                return True
    return False


def _replaces_stdout(file: SourceFile) -> bool:
    if _MOVES_DESCRIPTOR.search(file.text) and any(map(_moves_descriptor, _nodes(file))):
        return True
    return any(
        any(ast.unparse(it) in _REPLACED for it in node.targets)
        and not _REWRAPS.search(ast.unparse(node.value))
        for node in (_nodes(file) if any(it in file.text for it in _REPLACED) else ())
        if isinstance(node, ast.Assign)
    )


def _moves_descriptor(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Call)
        and ast.unparse(node.func).endswith("dup2")
        and any(re.search("^1$|stdout", ast.unparse(it)) for it in node.args[1:2])
    )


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
    *,
    is_late: bool,
) -> Call | None:
    if not isinstance(write.subject, External) or _opens_stdio(write.subject):
        return None
    if write.leaving is not None and (start is None or any(it is write.leaving for it in start.contexts)):
        return None
    needed = own | {start.call.file} if start else own
    on_import = any(
        isinstance(it.scope, Module) and it.body is it.scope.tree.body and it.scope.file in needed
        for it in write.within
    )
    in_lifespan = lifespan is not None and any(it.callee is lifespan for it in write.within[:1])
    if start and write.within[:1] == start.within[:1]:
        if is_late:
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
    call = Call("external", write.subject.name, location)
    if use or doubts:
        return _printing(call, "perhaps" if doubts else use) if use else None
    given = (*(("", it) for it in write.call.positional), *write.call.keywords.items())
    call = replace(call, arguments=tuple(Passed(_origin(value), name=name) for name, value in given))
    return with_child(write.call.file, call) if _child_row(call.callee) else None


def _goes_on_to(write: Event, start: Event) -> bool:
    """A `__main__` block prints, then calls the command, which is evaluated only once."""
    if not (write.within and start.within and (command := start.within[0].callee)):
        return False
    script = write.within[0]
    if not script.scope or script.scope.module.file is not write.call.file:
        return False
    names = (it for statement in script.body for it in walk(statement) if isinstance(it, ast.Name))
    return any(
        script.scope.values.get(it.id) is command
        and script.body[0].lineno <= write.call.node.lineno < it.lineno
        for it in names
    )
