"""Notes the calls of a function: written ones, constructors, and callbacks that are handed to a library."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conformance.languages.typescript.flow.constants import literal, pieces
from conformance.languages.typescript.flow.names import is_code
from conformance.languages.typescript.flow.notes import Notes, member_of
from conformance.languages.typescript.flow.referents import Frame, Instance, Library, Referents, Written
from conformance.languages.typescript.flow.scopes import (
    CLASSES,
    FUNCTIONS,
    NAMES,
    arguments_of,
    bare,
    key_of,
    parameters_of,
    part,
    pattern_of,
)
from conformance.languages.typescript.flow.streams import with_inherited_streams
from conformance.languages.typescript.syntax.parsing import Node, children, text_of
from conformance.model.code import Call, Check, Effect, Passed
from conformance.model.composing import as_path, either, elements_of, is_map, items, joined, part_of
from conformance.model.origins import EACH, UNTRACED, Constant, Items, Origin, Result
from conformance.model.spans import Span

OPTIONS = "."  # after a parameter's name: the caller wrote an object there, or nothing
_IN_TURN = frozenset(
    "map flatMap forEach filter find findIndex some every then Promise".split()  # noqa: SIM905
)
_TIMERS = ("setInterval", "setImmediate")  # a timeout is often cancelled
_PREDICATES = frozenset({"filter", "find", "findIndex", "some", "every"})
# Of strings, arrays and promises, whatever the receiver is known to be. The table calls them `builtin.*`.
_BUILT_IN = frozenset(
    """trim trimStart trimEnd toLowerCase toUpperCase toString toFixed toISOString padStart padEnd slice
    substring substr split replace replaceAll startsWith endsWith includes indexOf join concat map flatMap
    forEach filter some every reduce sort reverse flat push unshift pop shift at test match then catch
    finally localeCompare
    """.split()  # noqa: SIM905
)
_REGISTERS = frozenset(
    """tool prompt resource registerTool registerPrompt registerResource setRequestHandler
    """.split()  # noqa: SIM905
)
_KEYWORDS = frozenset({"shell", "stdio", "silent", "input", "method", "text", "sql"})
_LEVELS = frozenset({"info", "log", "warn", "error", "fatal"})
_CONSOLE = frozenset(
    f"console.{it}" for it in ("log", "info", "debug", "dir", "dirxml", "table", "count", "timeEnd")
)
_PARSES = frozenset({"parse", "parseAsync", "safeParse", "safeParseAsync"})
_MAX_CALLEES = 200


class Calls(Notes):
    def call(self, node: Node) -> Origin:
        written = part(node, "function", "constructor")
        if written is None:
            return UNTRACED
        function, arguments, place = bare(written), arguments_of(node), self.span(node)
        function = children(function)[-1] if function.type == "sequence_expression" else function
        holder, method = part(function, "object"), key_of(part(function, "property"))
        if text_of(function) in ("require", "import"):
            return self.load(
                key_of(arguments[0]) if arguments and arguments[0].type == "string" else "", node
            )
        if text_of(function).endswith("__awaiter") and arguments:
            self.value(arguments[-1])
            self.enter(self.names.frame(arguments[-1], self.frame), place, [])
            return Result(place)
        receiver = self.value(holder) if holder else None
        if not holder and function.type not in NAMES:
            self.value(function)
        values = self._arguments(node)
        if (
            text_of(function) in ("String.raw", "dedent")
            and not arguments
            and (text := part(node, "arguments"))
        ):
            return self.value(text)
        callees = self.names.callees(node, self.frame)
        if method in ("call", "bind") and (own := tuple(filter(is_code, self.names.of(holder, self.frame)))):
            callees, arguments, values = own if method == "call" else (), arguments[1:], values[1:]
        self.call_names[place.end] = tuple(
            text_of(it) for it in (*arguments[:1], holder) if it and it.type in NAMES
        )
        if any(not isinstance(it, Library) for it in callees):
            self._own(node, callees, arguments, values, receiver if function.type != "super" else None)
            return Result(place)
        libraries = [it for it in callees if isinstance(it, Library)]
        name = libraries[0].name if libraries else method or text_of(function)[:40]
        called_back = self._callbacks(arguments, method or name, receiver) if method not in _REGISTERS else []
        if (known := self._built_in(name, method, holder, receiver, values, called_back, place)) is not None:
            return known
        passed = (*map(Passed, values), *_keywords(name, values))
        is_module = bool(libraries) and (name.count(".") < 2 or name.startswith("path."))
        if method in _BUILT_IN and not (is_module and holder and self._is_imported(holder)):
            self.note(Call("external", f"builtin.{method}", place, passed, receiver))
        elif not libraries and self._settles(function):
            self.note(Call("external", "Promise.resolve", place, passed))
        elif not libraries:
            self.note(Call("unresolved", name, place, passed, receiver))
        else:
            for each in libraries:
                call = Call("external", each.name, place, passed, receiver)
                self.note(self._with_effects(call, each, is_certain=len(libraries) == 1))
        return Result(place)

    def _settles(self, function: Node) -> bool:
        """It is a parameter of a promise's executor."""
        binding = self.frame.scopes.binding(function) if function.type in NAMES else None
        around = (
            self.frame.scopes.around(binding.scope)[1:2] if binding and binding.kind == "parameter" else []
        )
        return any(text_of(part(it, "constructor")) == "Promise" for it in around)

    def _is_imported(self, holder: Node) -> bool:
        while inner := part(holder, "object"):
            holder = inner
        binding = self.frame.scopes.binding(holder) if holder.type in NAMES else None
        return holder.type in NAMES and (
            binding is None or binding.kind == "import" or b"require(" in (binding.node.text or b"")
        )

    def note(self, call: Call) -> None:
        if call.kind == "project":
            is_doubtful = self.is_switched
        else:
            is_doubtful = "prints" in call.effects and (self.is_switched or self.is_chosen)
        doubt: tuple[Effect, ...] = ("prints",) if is_doubtful else ()
        self.calls.append(
            replace(
                call,
                conditional=call.conditional or self.is_conditional,
                possible_effects=(*call.possible_effects, *doubt),
            )
        )

    def load(self, specifier: str, node: Node) -> Origin:
        source = self.names.resolve(self.frame.file, specifier) if specifier else None
        if source is None or isinstance(source, str):
            return UNTRACED
        if source.name.endswith(".json"):
            self.note(Call("external", "import.json", self.span(node), (Passed(Constant(specifier)),)))
        else:
            self.enter(self.names.module(source), self.span(node), [])
        return UNTRACED

    def _arguments(self, call: Node) -> list[Origin]:
        given = part(call, "arguments")
        if given and given.type == "template_string":  # a tag gets the values apart from the text
            parts = list(pieces(given))
            text = joined(it if isinstance(it, Constant) else Constant("?") for it in parts)
            return [text, *(self.value(it) for it in parts if not isinstance(it, Constant))]
        found: list[Origin] = []
        for each in arguments_of(call):
            if each.type == "spread_element":
                found += elements_of(self.value(children(each)[0]))
            else:
                found.append(self.value(each))
        return found

    def _own(
        self,
        node: Node,
        callees: Referents,
        arguments: list[Node],
        values: list[Origin],
        receiver: Origin | None,
    ) -> None:
        given = self.names.given(arguments, self.frame)
        is_whole = not any(it.type == "spread_element" for it in arguments)
        for callee in callees[:_MAX_CALLEES]:
            target = callee.of if isinstance(callee, Instance) else callee
            if isinstance(target, Written):
                constructs = target.node.type in CLASSES and node.type == "new_expression"
                frame = self.names.entered(target, given)
                self.enter(frame, self.span(node), values, receiver, constructs=constructs, is_whole=is_whole)

    def enter(
        self,
        callee: Frame,
        place: Span,
        values: Sequence[Origin],
        receiver: Origin | None = None,
        *,
        constructs: bool = False,
        is_whole: bool = False,
    ) -> None:
        passed = tuple(_passed(parameters_of(callee.node), values, is_whole=is_whole))
        self.note(Call("project", self.context.key(callee), place, passed, receiver, constructs=constructs))

    def _callbacks(self, arguments: list[Node], method: str, receiver: Origin | None) -> list[Origin]:
        """Their results."""
        found: list[Origin] = []
        is_in_turn = method in _IN_TURN
        taken = [receiver if method == "then" else part_of(receiver)] if receiver and is_in_turn else []
        for each in arguments:
            if bare(each).type not in FUNCTIONS and not (
                each.type in NAMES or each.type == "member_expression"
            ):
                continue
            for callee in self.names.of(each, self.frame):
                if isinstance(callee, Written) and callee.node.type in FUNCTIONS:
                    with self.branch([each], is_optional=not is_in_turn and method not in _TIMERS):
                        self.enter(self.names.entered(callee, ()), self.span(each), taken)
                    found.append(Result(self.span(each)))
        return found

    def _built_in(
        self,
        name: str,
        method: str,
        holder: Node | None,
        receiver: Origin | None,
        values: list[Origin],
        called_back: list[Origin],
        place: Span,
    ) -> Origin | None:
        """What the standard objects do with values, where a row of the table cannot say it."""
        first = values[0] if values else UNTRACED
        if name == "process.exit":
            self.raises = True
        elif name == "URL" and len(values) == 2 and values[1] == self.own_path(is_folder=False):
            return as_path(self.own_path(is_folder=True), first)
        elif name in ("Object.keys", "Object.entries"):
            key = part_of(first, EACH)
            return items([key if name == "Object.keys" else items([key, part_of(first)])])
        elif name.startswith("assert") or name == "console.assert":
            self.checks.append(Check("truth", first, place))
        elif method in _PARSES and not name.startswith(("JSON.", "path.", "url.", "Date.")):
            return self._parsed(method, first, place)
        if receiver is None or holder is None:
            return None
        if method in ("includes", "has") and values:
            self.checks += (Check("contains", receiver, place), Check("among", first, place))
            return UNTRACED
        if method in ("push", "unshift"):
            added = (
                (*elements_of(receiver), *values) if method == "push" else (*values, *elements_of(receiver))
            )
            self.edit(holder, items(added))
            return UNTRACED
        if method == "catch" and not any(
            word in self.frame.file.excerpt(place) for word in ("throw ", ".exit(")
        ):
            self.recovering.append(self.span(holder))
        if method in _PREDICATES:
            self.checks += (Check("truth", it, place) for it in called_back)
        elif called_back and method in ("map", "flatMap", "then"):
            return either(called_back) if method == "then" else items(called_back)
        return None

    def _parsed(self, method: str, given: Origin, place: Span) -> Origin | None:
        """A schema hands on the members of an object. A text that it has parsed was checked."""
        self.checks += [] if is_map(given) else [Check("equals", given, place)]
        self.checks += (Check("declared", part_of(given, it), place) for it in self.context.parsed)
        self.note(Call("external", "builtin.parse", place, (Passed(given),)))
        return items([Result(place)], ("data",)) if method.startswith("safe") else Result(place)

    def edit(self, holder: Node, value: Origin) -> None:
        self.edits_in_place = True
        binding = self.frame.scopes.binding(holder) if holder.type in NAMES else None
        if binding in self.variables and binding:
            self.set(binding, value)

    def _with_effects(self, call: Call, callee: Library, *, is_certain: bool) -> Call:
        if call.callee.startswith(("child_process.", "execa", "cross-spawn")):
            return _with_shell(with_inherited_streams(call))
        is_logged = callee.stdout and call.callee.rpartition(".")[2] in _LEVELS
        if not (is_logged or call.callee in _CONSOLE or call.callee == "process.stdout.write"):
            return call
        if self.context.replaced & {call.callee, call.callee.partition(".")[0]}:
            return call
        is_certain = is_certain and callee.stdout != "perhaps"
        return (
            replace(call, effects=("prints",)) if is_certain else replace(call, possible_effects=("prints",))
        )


def parameter_name(parameter: Node, rank: int) -> str:
    pattern = pattern_of(parameter)[0]
    return text_of(pattern).lstrip(".") if pattern.type in ("identifier", "rest_pattern") else f"<{rank}>"


def _passed(parameters: list[Node], values: Sequence[Origin], *, is_whole: bool) -> Iterator[Passed]:
    options = []
    for rank, parameter in enumerate(parameters):
        name, (pattern, default) = parameter_name(parameter, rank), pattern_of(parameter)
        if pattern.type == "rest_pattern":
            yield Passed(items(values[rank:]), name=name)
        elif rank < len(values):
            yield Passed(values[rank], name=name)
        elif is_whole and (fixed := literal(default) if default else Constant(None)):
            yield Passed(fixed, name=name)
        if is_whole if rank >= len(values) else isinstance(values[rank], Items):
            options.append(Passed(Constant(None), name=name + OPTIONS))
    yield from options


def _keywords(callee: str, values: list[Origin]) -> Iterator[Passed]:
    """The members of an object of options stand for keywords."""
    for each in values:
        if isinstance(each, Items) and each.keys:
            yield from (Passed(member_of(each, key), name=key) for key in each.keys if key in _KEYWORDS)
    if callee.endswith("fetch") and values[1:] and not isinstance(values[1], Items):
        yield Passed(part_of(values[1], "method"), name="method")


def _with_shell(call: Call) -> Call:
    """With a shell, Node joins the program and its arguments into one line, and quotes nothing."""
    given = call.arguments
    uses_shell = any(it.name == "shell" and isinstance(it.value, Constant) and it.value.value for it in given)
    if not uses_shell or len(given) < 4:
        return call
    return replace(
        call, arguments=(Passed(joined((given[0].value, Constant(" "), given[1].value))), *given[1:])
    )
