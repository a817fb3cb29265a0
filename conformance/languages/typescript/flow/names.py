"""Works out what expressions stand for: through scopes, imports, objects, classes and start-up's values."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from conformance.languages.typescript.flow import live
from conformance.languages.typescript.flow.exports import Exports
from conformance.languages.typescript.flow.referents import (
    Frame,
    Instance,
    Library,
    Live,
    Namespace,
    Referent,
    Referents,
    Written,
    depth_of,
    distinct,
)
from conformance.languages.typescript.flow.scopes import (
    CLASSES,
    FUNCTIONS,
    NAMES,
    Binding,
    arguments_of,
    bare,
    has_word,
    holds,
    key_of,
    parameters_of,
    part,
    pattern_of,
    scopes_of,
)
from conformance.languages.typescript.flow.streams import logger_of
from conformance.languages.typescript.interpreter.scopes import THIS
from conformance.languages.typescript.interpreter.values import Function, Scope, Value
from conformance.languages.typescript.syntax.parsing import Node, children, text_of
from conformance.source.files import SourceFile

Resolve = Callable[[SourceFile, str], SourceFile | str | None]

_MAX_NESTING = 30  # of expressions that are worked out from one another
_MAX_CONTEXT = 4  # of functions and objects that were made from one another
_MAX_NAME = 120
_WRITTEN = FUNCTIONS | CLASSES | {"object", "array", "string", "enum_declaration"}
# They give what they are given first, or something that is called in the same way.
_TRANSPARENT = re.compile(
    r"util\.promisify|Object\.(?:freeze|values)|Promise\.resolve|(?:\w+\.)?__(?:importDefault|importStar|toESM)"
)
_GLOBAL_PREFIX = re.compile(r"\A(?:globalThis|global)\.")
# To be given plain data does not change which code a function runs.
_PLAIN = re.compile(
    r"(?:JSON|String|Number|Boolean|Math|Date|Object|Array|Error|Map|Set|URL\w*|Buffer|Promise|Record|RegExp"
    r"|undefined|parse\w+|encode\w+|process\.(?:env|argv|cwd)|path|os|zod|crypto|fetch\.\w+)\b"
)
_PICKS = frozenset({"get", "find", "at", "pop", "shift"})
_KEEPS = frozenset({"filter", "slice", "sort", "values", "catch", "finally"})


class Names:
    def __init__(self, resolve: Resolve, started: Callable[[SourceFile], Scope | None]) -> None:
        self.resolve, self._started = resolve, started
        self._frames: dict[object, Frame] = {}
        self._known: dict[object, Referents] = {}
        self._nesting = 0

    def frame(
        self,
        node: Node,
        outer: Frame,
        given: tuple[Referents, ...] = (),
        this: Referents = (),
        scope: Scope | None = None,
    ) -> Frame:
        key = (node.id, outer, given, this, scope)
        if key not in self._frames:
            self._frames[key] = Frame(outer.file, node, outer, given, this, scope)
        return self._frames[key]

    def module(self, file: SourceFile) -> Frame:
        if file not in self._frames:
            self._frames[file] = Frame(file, scopes_of(file).root, None, (), (), self._started(file))
        return self._frames[file]

    def frame_around(
        self, node: Node, start: Frame, scope: Scope | None = None, this: Referents = ()
    ) -> Frame:
        """That of the function which holds the node, when its caller is not known."""
        while start.outer and not holds(start.node, node):
            start = start.outer
        for each in reversed(start.scopes.around(node)):
            if each.type in FUNCTIONS and not holds(each, start.node):
                start = self.frame(each, start, this=this, scope=scope)
        return start

    def of_value(self, value: Value, this: Referents = ()) -> Referents:
        return distinct(live.referents(value, this, self._written))

    def _written(self, function: Function, this: Referents) -> Written:
        around = self.frame_around(function.node, self.module(function.file), function.closure)
        return Written(function.node, around, () if function.node.type == "arrow_function" else this)

    def _once(self, key: object, find: Callable[[], Iterable[Referent]]) -> Referents:
        if key not in self._known:
            if self._nesting > _MAX_NESTING:
                return ()
            self._known[key] = ()  # it may be made from itself
            self._nesting += 1
            try:
                self._known[key] = distinct(find())
            finally:
                self._nesting -= 1
        return self._known[key]

    def of(self, node: Node | None, frame: Frame) -> Referents:
        if node is None:
            return ()
        inner = bare(node)
        if inner.type in _WRITTEN:
            return (Written(inner, frame),)
        found = self._once((inner.id, frame), lambda: self._of(inner, frame))
        return found or (self.typed(children(node)[-1], frame) if node.type == "as_expression" else ())

    def _of(self, node: Node, frame: Frame) -> Iterable[Referent]:
        kind = node.type
        if kind in NAMES or kind == "type_identifier":
            binding = frame.scopes.binding(node)
            return self.bound(binding, frame) if binding else (Library(text_of(node)),)
        if kind in ("member_expression", "nested_type_identifier"):
            whole, name = part(node, "object", "module"), text_of(part(node, "property", "name"))
            found = self.member(self.of(whole, frame), name)
            if not found and whole and whole.type == "this":  # start-up may have left the field empty
                return self.member(self._own_class(node, frame), name)
            return found
        if kind == "subscript_expression":
            index = part(node, "index")
            name = key_of(index) if index and index.type in ("string", "number") else ""
            return self.member(self.of(part(node, "object"), frame), name)
        if kind in ("call_expression", "new_expression"):
            return self._result(node, frame)
        if kind == "this":
            return self.this(node, frame)
        if kind == "super":
            return (
                Instance(it) if isinstance(it, Written) else it
                for own in self._own_class(node, frame)
                if isinstance(own, Instance)
                for it in self.bases(own.of)
            )
        if kind == "sequence_expression":
            return self.of(children(node)[-1], frame)
        if kind == "ternary_expression":
            return (*self.of(part(node, "consequence"), frame), *self.of(part(node, "alternative"), frame))
        operator = text_of(part(node, "operator"))
        sides = ("left", "right") if operator in ("||", "??", "??=", "||=") else ("right",)
        if kind == "assignment_expression" or operator in ("||", "??", "??=", "||=", "&&"):
            return (it for side in sides for it in self.of(part(node, side), frame))
        return ()

    def this(self, node: Node, frame: Frame) -> Referents:
        holder = frame
        while holder.outer and not holder.this and holder.node.type != "method_definition":
            holder = holder.outer
        return holder.this or self.of_value(live.variable(holder.scope, THIS)) or self._own_class(node, frame)

    def _own_class(self, node: Node, frame: Frame) -> Referents:
        owner = next((it for it in frame.scopes.around(node) if it.type in CLASSES), None)
        if owner is None:
            return ()
        return (Instance(Written(owner, self.frame_around(owner, frame))),)

    def home(self, binding: Binding, frame: Frame) -> Frame:
        while frame.outer and frame.node != binding.owner:
            frame = frame.outer
        return frame

    def bound(self, binding: Binding, frame: Frame) -> Referents:
        home = self.home(binding, frame)
        return self._once((binding, home), lambda: self._bound(binding, home))

    def _bound(self, binding: Binding, home: Frame) -> Referents:
        node = binding.node
        if binding.kind == "import":
            return self._down(self.imported(home.file, key_of(part(node, "source"))), binding.path)
        if binding.kind == "definition":
            return (Written(node, home),)
        started = self.of_value(live.variable(home.scope, binding.name))
        if started and not any(isinstance(it, Library) for it in started):
            return started
        if binding.kind == "parameter":
            rank = parameters_of(binding.scope).index(node)
            is_rest = pattern_of(node)[0].type == "rest_pattern"
            whole = home.given[rank] if rank < len(home.given) and not is_rest else ()
        else:
            whole = self.of(part(node, "value", "right"), home)
        found = self._down(whole, binding.path) or started or self.of(binding.default, home)
        for each in home.scopes.reassignments(binding):
            found += self.of(part(each, "right"), self.frame_around(each, home))
        return found or self._down(self.typed(part(node, "type"), home), binding.path)

    def _down(self, found: Referents, path: Sequence[str]) -> Referents:
        for name in path:
            found = self.member(found, name)
        return found

    def typed(self, annotation: Node | None, frame: Frame) -> Referents:
        """What a value of that type is, if the type is a class of the project or is imported."""
        if annotation is None:
            return ()
        if annotation.type in ("type_identifier", "nested_type_identifier"):
            first = part(annotation, "module") or annotation
            named = self.of(annotation, frame) if frame.scopes.binding(first) else ()
            return tuple(
                Instance(it) if isinstance(it, Written) and it.node.type in CLASSES else it for it in named
            )
        if annotation.type == "generic_type":
            name = part(annotation, "name")
            return self.typed(
                part(annotation, "type_arguments") if text_of(name) == "Promise" else name, frame
            )
        is_plain = annotation.type in ("type_annotation", "union_type", "type_arguments")
        return distinct(it for each in children(annotation) if is_plain for it in self.typed(each, frame))

    def imported(self, file: SourceFile, specifier: str) -> Referents:
        found = self.resolve(file, specifier) if specifier else None
        if isinstance(found, str):
            return (Library(found.removesuffix(".js")),)
        return (Namespace(found),) if found and not found.name.endswith(".json") else ()

    def exported(self, file: SourceFile, name: str, seen: tuple[SourceFile, ...] = ()) -> "Export | None":
        """Where a name is defined, after every module that only hands it on."""
        exports = file.derived(Exports)
        if name in exports.own:
            own = exports.own[name]
            if not isinstance(own, Binding) and own.type == "identifier":
                own = scopes_of(file).binding(own) or own
            return own, self.module(file)
        source, path = exports.forwarded.get(name, ("", ()))
        for specifier, wanted in [(source, path[0])] if path else [(it, name) for it in exports.stars]:
            other = self.resolve(file, specifier)
            is_new = isinstance(other, SourceFile) and other not in seen
            if (
                is_new
                and isinstance(other, SourceFile)
                and (found := self.exported(other, wanted, (*seen, file)))
            ):
                return found
        return None

    def member(self, wholes: Referents, name: str) -> Referents:
        """With no name, any element or member."""
        return distinct(it for whole in wholes for it in self._member_of(whole, name))

    def _member_of(self, whole: Referent, name: str) -> Referents:
        if not isinstance(whole, Library):
            return self._once((whole, name), lambda: self._member(whole, name))
        if name == "default":
            return (whole,)
        full = _GLOBAL_PREFIX.sub("", f"{whole.name}.{name}").replace("fs.promises", "fs/promises")
        return (Library(full, whole.stdout),) if name and len(full) < _MAX_NAME else ()

    def _member(self, whole: Referent, name: str) -> Iterable[Referent]:
        match whole:
            case Live(value):
                return (it for each in live.members(value, name) for it in self.of_value(each, (whole,)))
            case Namespace(file):
                return self._of_module(file, name)
            case Instance():
                return self._of_class(whole.of, name, whole, whole) if name else ()
            case Written(node) if node.type in CLASSES:
                return self._of_class(whole, name, whole, None) if name else ()
            case Written(node) if node.type in ("object", "array", "enum_declaration"):
                return self._of_literal(whole, name)
        return ()

    def _of_module(self, file: SourceFile, name: str) -> Referents:
        exports, frame = file.derived(Exports), self.module(file)
        if name in exports.forwarded:
            return self._down(self.imported(file, exports.forwarded[name][0]), exports.forwarded[name][1])
        if found := self.exported(file, name):
            own, home = found
            return self.bound(own, home) if isinstance(own, Binding) else self.of(own, home)
        if name == "default":
            return self.of(exports.whole, frame) or (Namespace(file),)
        stars = (
            it for each in exports.stars for it in self.imported(file, each) if isinstance(it, Namespace)
        )
        return self.member((*self.of(exports.whole, frame), *stars), name)

    def _of_literal(self, whole: Written, name: str) -> Referents:
        found: list[Referent] = []
        for rank, each in enumerate(children(part(whole.node, "body") or whole.node)):
            if each.type == "spread_element":
                found += self.member(self.of(children(each)[0], whole.frame), name)
            elif whole.node.type == "array":
                found += self.of(each, whole.frame) if name in ("", str(rank)) else ()
            elif not name or name == key_of(part(each, "key", "name") or each):
                values = self.of(part(each, "value") or each, whole.frame)
                found = [*(() if name else found), *(_on(it, whole) for it in values)]
        return tuple(found)

    def bases(self, owner: Written) -> Referents:
        heritage = [
            it for each in owner.node.children if each.type == "class_heritage" for it in children(each)
        ]
        return self.of(part(heritage[0], "value") or heritage[0], owner.frame) if heritage else ()

    def constructor(self, built: Instance, this: Referent | None = None) -> Frame:
        """Without a written one, the class itself stands for it."""
        members = children(part(built.of.node, "body"))
        written = (it for it in members if it.type in FUNCTIONS and key_of(part(it, "name")) == "constructor")
        return self.frame(next(written, built.of.node), built.of.frame, built.given, (this or built,))

    def _of_class(self, owner: Written, name: str, this: Referent, built: Instance | None) -> Referents:
        start = self.constructor(built or Instance(owner), this)
        found: Referents = ()
        declared: Referents = ()
        for each in children(part(owner.node, "body")):
            if key_of(part(each, "name", "property")) != name:
                continue
            if each.type != "method_definition":
                found += self.of(part(each, "value"), start)
                declared = self.typed(part(each, "type"), start)
            elif has_word(each, "get"):
                return self._returned(self.frame(each, owner.frame, (), (this,)))
            elif not has_word(each, "set"):
                return (Written(each, owner.frame, (this,)),)
        kept = start.scopes.table(start.node).get(name) if start.node.type in FUNCTIONS else None
        if kept and is_property(kept.node):
            found += self.bound(kept, start)
        for each in start.scopes.assignments(name, owner.node):
            if text_of(part(part(each, "left"), "object")) in ("this", text_of(part(owner.node, "name"))):
                found += self.of(part(each, "right"), self.frame_around(each, start, this=(this,)))
        if found or declared:
            return found or declared
        given = built.given if built and start.node == owner.node else ()
        for base in self.bases(owner):
            if not isinstance(base, Written):
                found += self.member((base,), name)
            elif base.node.type in CLASSES:
                found += self._inherited(base, name, this, built and Instance(base, given))
        return found

    def _inherited(self, base: Written, name: str, this: Referent, built: Instance | None) -> Referents:
        return self._once((base, name, this), lambda: self._of_class(base, name, this, built))

    def given(self, arguments: Sequence[Node], frame: Frame) -> tuple[Referents, ...]:
        """Only what may decide which code runs, so that few functions are read twice."""
        found = [tuple(filter(self._matters, self.of(it, frame))) for it in arguments]
        while found and not found[-1]:
            found.pop()
        return tuple(found)

    def _matters(self, referent: Referent, *, is_inner: bool = False) -> bool:
        if isinstance(referent, Library):
            return not _PLAIN.match(referent.name)
        if depth_of(referent) > _MAX_CONTEXT:
            return False
        if isinstance(referent, Live):
            return live.holds_code(referent.value)
        if isinstance(referent, Written) and referent.node.type not in FUNCTIONS | CLASSES:
            return not is_inner and any(
                self._matters(it, is_inner=True) for it in self.member((referent,), "")
            )
        return True

    def callees(self, call: Node, frame: Frame) -> Referents:
        found: list[Referent] = []
        for each in self.of(part(call, "function", "constructor"), frame):
            is_module = isinstance(each, Namespace)
            found += self.member((each,), "default") if is_module else (each,)
        return tuple(it for it in found if isinstance(it, Library | Instance) or is_code(it))

    def entered(self, callee: Written, given: tuple[Referents, ...]) -> Frame:
        if callee.node.type in CLASSES:
            return self.constructor(Instance(callee, given))
        return self.frame(callee.node, callee.frame, given, callee.this)

    def _result(self, call: Node, frame: Frame) -> Iterator[Referent]:
        function, arguments = part(call, "function", "constructor"), arguments_of(call)
        written, method = text_of(function), text_of(part(function, "property"))
        if written in ("require", "import", "__require"):
            is_named = arguments and arguments[0].type == "string"
            yield from self.imported(frame.file, key_of(arguments[0])) if is_named else ()
            return
        if arguments and written.endswith("__awaiter"):
            yield from self._returned(self.frame(arguments[-1], frame))
            return
        callees = self.callees(call, frame) if method != "bind" else ()
        names = [written, *(it.name for it in callees if isinstance(it, Library))]
        if arguments and any(map(_TRANSPARENT.fullmatch, names)):
            yield from self.of(arguments[0], frame)
            return
        for callee in callees:
            if isinstance(callee, Library):
                yield logger_of(callee, arguments)
            elif isinstance(callee, Written) and callee.node.type in CLASSES:
                yield Instance(callee, self.given(arguments, frame))
            elif isinstance(callee, Written):
                yield from self._returned(self.entered(callee, self.given(arguments, frame)))
        if not callees and (method == "bind" or method in _PICKS or method in _KEEPS):
            receivers = self.of(part(function, "object"), frame)
            yield from self.member(receivers, "") if method in _PICKS else receivers

    def _returned(self, frame: Frame) -> Referents:
        def find() -> Referents:
            body = part(frame.node, "body")
            values = frame.scopes.returned_in(body) if body and body.type == "statement_block" else [body]
            found = distinct(it for value in values for it in self.of(value, frame))
            return found or self.typed(part(frame.node, "return_type"), frame)

        return self._once(frame, find)


Export = tuple[Binding | Node, Frame]


def is_code(referent: Referent) -> bool:
    return isinstance(referent, Written) and (
        referent.node.type in FUNCTIONS or referent.node.type in CLASSES
    )


def is_property(parameter: Node) -> bool:
    """A constructor's parameter that declares a field too."""
    return has_word(parameter, "accessibility_modifier") or has_word(parameter, "readonly")


def _on(member: Referent, whole: Written) -> Referent:
    is_method = isinstance(member, Written) and member.node.type in (
        "method_definition",
        "function_expression",
    )
    return (
        Written(member.node, member.frame, (whole,)) if is_method and isinstance(member, Written) else member
    )
