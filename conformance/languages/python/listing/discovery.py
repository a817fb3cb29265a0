"""Decides what to evaluate: first what starting the project would run, then whatever that left out."""

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial, reduce

from conformance.languages.budget import MIN_IDLE_STEPS, Condition
from conformance.languages.python.frameworks.registry import Reader, ServerState, server_of
from conformance.languages.python.frameworks.schemas import union_members
from conformance.languages.python.interpreter.mentions import called_name, mentions, words_in
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    Bound,
    Class,
    External,
    Function,
    Module,
    Value,
    call_at,
)
from conformance.languages.python.listing.candidates import Definition, Site, sites_in
from conformance.languages.python.listing.launch import blocking_start, doubt_late_declarations
from conformance.languages.python.listing.orphans import Orphans
from conformance.languages.python.syntax.parsing import is_main_guard, parse
from conformance.languages.python.syntax.walking import walk
from conformance.model.regexes import regex
from conformance.source.files import SourceFile

_SOUNDS_LIKE_A_SERVER = regex(r"(?i)mcp|serve")
_SERVER_PARAMETERS = ("mcp", "server", "app", "mcp_server", "mcp_instance", "mcp_app")
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_MAX_CALLERS = 6
_MAX_FRUITLESS_REPLAYS = 2
_MAX_FRUITLESS_STEPS = 50_000  # after that, branches are replayed only in files that speak of MCP


class Discovery:
    def __init__(self, reader: Reader, files: list[SourceFile]) -> None:
        self.reader, self.interpreter = reader, reader.interpreter
        self.machine = reader.interpreter.machine
        self.files = files
        self.sites = [(file, site) for file in files for site in file.derived(sites_in)]
        self.orphans = Orphans(reader)
        self.fruitless: Counter[ast.stmt] = Counter()  # replays of a skipped branch that found nothing
        self.fruitless_steps = 0

    def run(self) -> None:
        self._phase(self._start)
        for file, site in self._unvisited(building=True):
            self._phase(partial(self._build, file, site))
        for file, site in self._unvisited(building=False):
            if self.reader.servers or site.enclosing:
                self._phase(partial(self._reach, file, site))
        self.orphans.mark_idle_servers()

    def _unvisited(self, *, building: bool) -> Iterator[tuple[SourceFile, Site]]:
        return (
            it
            for it in self.sites
            if it[1].builds_server == building and it[1].node not in self.interpreter.visited
        )

    def _phase(self, work: Callable[[], object]) -> None:
        work()
        self._settle()
        allowance, self.machine.allowance = self.machine.allowance, MIN_IDLE_STEPS
        while self.interpreter.skipped and not self.machine.exhausted:
            skipped = self.interpreter.skipped.pop(0)
            first = skipped.body[0]
            if self.fruitless[first] < _MAX_FRUITLESS_REPLAYS and self._may_replay(skipped.scope.module.file):
                known, start = self._entry_count(), self.machine.steps
                self._aside(
                    partial(self.interpreter.run_detached, skipped.body, skipped.scope),
                    Condition("off"),
                    skipped.conditions,
                )
                if known == self._entry_count():
                    self.fruitless[first] += 1
                    self.fruitless_steps += self.machine.steps - start
        self.machine.allowance = allowance

    def _may_replay(self, file: SourceFile) -> bool:
        is_spent = self.fruitless_steps > _MAX_FRUITLESS_STEPS
        return not is_spent or bool(file.derived(sites_in)) or mentions(file, "mcp", "MCP")

    def _entry_count(self) -> int:
        return sum(1 + len(server.entries) for server in self.reader.servers)

    def _settle(self) -> None:
        for server in self.reader.servers:
            while server.pending:
                server.pending.pop(0)()

    def _aside(
        self, work: Callable[[], object], doubt: Condition, conditions: tuple[Condition, ...] = ()
    ) -> None:
        """Reads code for its registrations alone, leaving the values that the real start-up gave."""
        known, before = len(self.reader.servers), self.machine.conditions
        self.machine.conditions = conditions

        def settled() -> None:
            work()
            self._settle()

        _, changes = self.machine.aside(settled, doubt)
        self.machine.conditions = before
        if len(self.reader.servers) > known:
            self.machine.keep([changes])

    def _start(self) -> None:
        builders = {file for file, site in self.sites if site.builds_server}
        commands = [] if self.interpreter.layout.tree.focus.endswith(".py") else self.reader.manifest.commands
        for dotted, name in sorted(commands, key=lambda it: not _SOUNDS_LIKE_A_SERVER.search(it[0])):
            if _SOUNDS_LIKE_A_SERVER.search(dotted) or self._has_more_to_find():
                command = reduce(
                    self.interpreter.attribute,
                    name.split("."),
                    self.interpreter.imported(dotted, self.files[0]),
                )
                if isinstance(command, Function):
                    command.is_cached = True  # a `__main__` block usually calls it too
                    self._call_unset(command)
        guards = []
        scripts = [it for it in self.files if it.derived(_is_script)]
        for file in dict.fromkeys([*(it for it in self.files if it in builders), *scripts]):
            if (
                file in builders
                or self._has_more_to_find()
                or _SOUNDS_LIKE_A_SERVER.search(file.derived(words_in))
            ):
                module = self.interpreter.module_of(file)
                for statement in module.tree.body:
                    if isinstance(statement, ast.If) and is_main_guard(statement):
                        guards.append((statement, module))
        # Last, so that a script's imports register on a server before anything starts it.
        self._run_guards(guards)

    def _run_guards(self, guards: list[tuple[ast.If, Module]]) -> None:
        starters: dict[ServerState, list[tuple[ast.stmt, Module] | None]] = defaultdict(list)
        for server in (it for it in self.reader.servers if it.runs):
            script = self.interpreter.module_of(server.runs[0].file)
            start = blocking_start(server, script)
            starters[server].append((start, script) if start else None)
        for guard, module in guards:
            before = {server: len(server.runs) for server in self.reader.servers}
            self.interpreter.run_detached(guard.body, module)
            for server in self.reader.servers:
                if len(server.runs) > before.get(server, 0):
                    starters[server].append((guard, module))
        for server, (only, *others) in starters.items():
            if only and not others:
                doubt_late_declarations(self.reader, server, only[1], only[0])

    def _has_more_to_find(self) -> bool:
        """A project's other commands and scripts can be heavy, and are read only if they may matter."""
        unvisited = any(
            not site.builds_server and site.node not in self.interpreter.visited for _, site in self.sites
        )
        return unvisited or not any(server.runs for server in self.reader.servers)

    def _build(self, file: SourceFile, site: Site) -> None:
        """Runs a factory that nothing called, from as far up as its callers can be found."""
        if not site.enclosing or not self._is_server_class(file, site):
            return
        chain = [(file, site.enclosing)]
        while len(chain) < _MAX_CALLERS and (caller := next(self._callers(chain), None)):
            chain.append(caller)
        for caller_file, enclosing in reversed(chain):
            if site.node not in self.interpreter.visited:
                self._enter(caller_file, enclosing)
        self._run_statement(file, site)

    def _is_server_class(self, file: SourceFile, site: Site) -> bool:
        assert isinstance(site.node, ast.Call | ast.Attribute | ast.Name | ast.Subscript)
        written = site.node.func if isinstance(site.node, ast.Call) else site.node
        cls = self.interpreter.evaluate(written, self.interpreter.module_of(file))
        cls = getattr(cls, "origin", cls)
        if not isinstance(cls, Class | External):  # imported inside the function
            return mentions(file, "mcp")
        bases = cls.ancestry if isinstance(cls, Class) else [cls]
        return any(isinstance(base, External) and "mcp" in base.name.partition(".")[0] for base in bases)

    def _callers(
        self, chain: list[tuple[SourceFile, tuple[Definition, ...]]]
    ) -> Iterator[tuple[SourceFile, tuple[Definition, ...]]]:
        """Top-level functions that have not run and that name the last link's outermost definition."""
        name, known = chain[-1][1][0].name, {enclosing[0] for _, enclosing in chain}
        for file in self.files:
            module = parse(file).module
            for node in module.body if module and name in file.text else ():
                is_new = node not in known and node not in self.interpreter.last_scope
                if isinstance(node, _Function) and is_new and name in map(called_name, walk(node)):
                    yield file, (node,)

    def _reach(self, file: SourceFile, site: Site) -> None:
        """A registration that the start-up did not come to."""
        was_started = any(server.runs for server in self.reader.servers)
        # Without a known start, a runner may import any module; so may an import that was not followed.
        doubt = Condition("conditional" if self.interpreter.lost_an_import else "unreached")
        flaw = self.orphans.cause(file, site) if was_started else None
        if flaw:
            self.reader.never_met[doubt] = flaw
        if self.interpreter.layout.place_of(file) not in self.interpreter.modules:
            if not was_started:
                self.interpreter.module_of(file)
            else:
                with self.machine.under(doubt):
                    self.interpreter.module_of(file)
        if site.node in self.interpreter.visited:
            return
        functions = [it for it in site.enclosing if not isinstance(it, ast.ClassDef)]
        if functions and functions[-1] not in self.interpreter.last_scope:
            self._aside(partial(self._enter, file, site.enclosing), doubt)
        # A lost import may have left a registry empty, and with it the loop that reads it.
        lost = self.machine.exhausted or (self.interpreter.lost_an_import and _is_in_loop(file, site))
        self._aside(partial(self._run_statement, file, site), Condition("unreached" if lost else "off"))

    def _run_statement(self, file: SourceFile, site: Site) -> None:
        functions = [it for it in site.enclosing if not isinstance(it, ast.ClassDef)]
        scope = (
            self.interpreter.last_scope.get(functions[-1]) if functions else self.interpreter.module_of(file)
        )
        if scope and site.node not in self.interpreter.visited:
            is_simple = isinstance(site.statement, Definition) or not hasattr(site.statement, "body")
            self.interpreter.run_detached([site.statement if is_simple else ast.Expr(site.node)], scope)

    def _enter(self, file: SourceFile, enclosing: tuple[Definition, ...]) -> None:
        self.interpreter.module_of(file)
        for node in enclosing:
            function = self.interpreter.last_function.get(node)
            if function is None or node in self.interpreter.last_scope:
                continue
            receiver: Value = function.owner
            if receiver is None or function.binding == "static":
                self._call_unset(function)
                continue
            if function.binding != "class":
                receiver = self.interpreter.last_instance.get(receiver) or self._instance(receiver, function)
            if node not in self.interpreter.last_scope:
                self._call_unset(Bound(function, (receiver,)))

    def _instance(self, cls: Class, method: Function) -> Value:
        constructor = self.interpreter.attribute(cls, "__init__")
        return self.interpreter.attempt(
            cls, self._unset(constructor if isinstance(constructor, Function) else None, method)
        )

    def _call_unset(self, callee: Function | Bound) -> None:
        function = callee.callee if isinstance(callee, Bound) else callee
        was_entry, function.is_entry = function.is_entry, True
        self.interpreter.attempt(callee, self._unset(function, function))
        function.is_entry = was_entry

    def _unset(self, function: Function | None, near: Function) -> Arguments:
        """No arguments, but for a parameter that asks for a server."""
        arguments = call_at(near)
        annotations = self.interpreter.attribute(function, "__annotations__")
        for parameter in (*function.node.args.args, *function.node.args.kwonlyargs) if function else ():
            if function and parameter.arg not in function.defaults:
                server = self._server_for(parameter.arg, annotations.get(parameter.arg), arguments)
                if server is not OPAQUE:
                    arguments.keywords[parameter.arg] = server
        return arguments

    def _server_for(self, name: str, annotation: Value, site: Arguments) -> Value:
        for member in union_members(annotation):
            cls = getattr(member, "origin", member)
            if isinstance(cls, External) and f"{cls.name}.run" in self.interpreter.library.models:
                existing = next(
                    (it.instance for it in self.reader.servers if it.instance.is_a(cls.name)), None
                )
                return existing or self.interpreter.attempt(cls, site.replaced([]))
        if name in _SERVER_PARAMETERS and self.reader.servers and not isinstance(annotation, Class):
            is_foreign = isinstance(annotation, External) and not annotation.name.startswith("typing.")
            return (
                OPAQUE
                if is_foreign or not server_of(self.reader.servers[0].instance)
                else self.reader.servers[0].instance
            )
        return OPAQUE


def _is_script(file: SourceFile) -> bool:
    module = parse(file).module
    return file.name.endswith("__main__.py") or any(map(_starts_something, module.body if module else ()))


def _starts_something(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(_, "run") | ast.Name("main"))):
            return True
        case ast.If(test):
            return any(isinstance(it, ast.Constant) and it.value == "__main__" for it in walk(test))
    return False


def _is_in_loop(file: SourceFile, site: Site) -> bool:
    root = site.enclosing[-1] if site.enclosing else parse(file).module
    loops = (it for it in walk(root or site.node) if isinstance(it, ast.For | ast.ListComp))
    return any(node is site.node for loop in loops for node in walk(loop))
