"""Who calls whom, from the handlers outwards."""

import ast
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

from conformance.extract.python.evaluator.modules import VIRTUAL_ROOT
from conformance.extract.python.evaluator.values import (
    CONTAINERS,
    OPAQUE,
    SCALARS,
    Bound,
    Class,
    External,
    Function,
    Instance,
    Module,
    Scope,
    Value,
)
from conformance.extract.python.frameworks.registry import Reader, spec_of
from conformance.extract.python.frameworks.stdout import stdout_use
from conformance.extract.python.frameworks.streams import writing
from conformance.extract.python.inference import Env, Inference, Values, type_name
from conformance.extract.python.library.reflection import unwrapped
from conformance.extract.python.syntax import name_span, span_of
from conformance.model import code
from conformance.model.code import Call, Code, Unit
from conformance.model.spans import Span

Routine = Function | Class | Module  # a class or a module stands for the code that defines it

_CONSTRUCTORS = ("__init__", "__post_init__", "model_post_init", "__new__")


class _OnFirstUse:
    """Most rules look no further than the adapters, and resolving the rest would be most of the work."""

    def __init__(self, resolve: Callable[[], Iterable[Call]]) -> None:
        self._resolve = resolve

    @cached_property
    def _calls(self) -> tuple[Call, ...]:
        return tuple(dict.fromkeys(self._resolve()))

    def __iter__(self) -> Iterator[Call]:
        return iter(self._calls)


class CallGraph:
    def __init__(self, ev: Reader, handlers: Iterable[Value], declaring: Iterable[Module]) -> None:
        self.ev = ev
        self.inference = Inference(ev)
        self._keys: dict[Routine, str] = {}
        self._closures: Counter[ast.AST] = Counter()
        self.code = Code({}, {})
        self._initialisers: set[Routine] = set()
        receivers = [it.leading[0] for it in handlers if isinstance(it, Bound) and it.leading]
        functions = [function for handler in handlers if (function := unwrapped(handler))]
        # A class that holds handlers is part of its module's adapter; any other is a unit of its own.
        self._adapter_classes = {cls for function in functions if (cls := _class_of(function.closure))}
        self._adapters = dict.fromkeys([*(it.closure.module for it in functions), *declaring])
        for receiver in receivers:
            if isinstance(receiver, Instance) and isinstance(receiver.cls, Class):
                ev.last_instance[receiver.cls] = receiver
        for module in self._adapters:
            self._unit(module)
        for cls in sorted(self._adapter_classes, key=lambda it: (it.module.name, it.node.lineno)):
            self._add_initialisers(cls)
        for function in functions:
            scope: Scope | None = function.closure
            while scope:  # a factory sets its handlers up, as a module does
                if (
                    scope.function
                    and scope.module in self._adapters
                    and scope.function.node is not function.node
                ):
                    self._initialisers.add(scope.function)
                    self.key(scope.function)
                scope = scope.parent

    def key_of_handler(self, handler: Value) -> str:
        function = unwrapped(handler)
        assert function is not None
        return self.key(function)

    def key(self, routine: Routine) -> str:
        if routine not in self._keys:
            location = _location(routine)
            node = routine.tree if isinstance(routine, Module) else routine.node
            self._closures[node] += 1
            key = f"{location.path}:{location.line}:{location.column}#{self._closures[node]}"
            self._keys[routine] = key
            unit = self._unit(routine)  # first, as it says which are its initialisers
            self.code.functions[key] = code.Function(
                name=_display_name(routine),
                unit=unit,
                location=location,
                calls=_OnFirstUse(partial(self._calls, routine)),
                initialiser=routine in self._initialisers,
            )
        return self._keys[routine]

    def _unit(self, routine: Routine) -> str:
        scope = routine.closure if isinstance(routine, Function) else routine
        cls = _class_of(scope)
        owner = cls if cls and cls not in self._adapter_classes else scope.module
        key = f"{scope.module.file.name}:{owner.node.lineno if isinstance(owner, Class) else ''}"
        if key not in self.code.units:
            self.code.units[key] = Unit(
                name=_display_name(owner), location=_location(owner), adapter=owner in self._adapters
            )
            self._add_initialisers(owner)
        return key

    def _add_initialisers(self, owner: Class | Module) -> None:
        constructors = [owner.values.get(name) for name in _CONSTRUCTORS] if isinstance(owner, Class) else []
        for routine in (owner, *(it for it in constructors if isinstance(it, Function))):
            self._initialisers.add(routine)
            self.key(routine)

    def _calls(self, routine: Routine) -> Iterator[Call]:
        env = self.inference.env_of(routine)
        file = env.scope.module.file
        if isinstance(routine, Function):
            for decorator in getattr(routine.node, "decorator_list", ()):  # its wrappers run with it
                written = decorator.func if isinstance(decorator, ast.Call) else decorator
                for wrapper in self.inference.values(written, self.inference.env_of(routine.closure.module)):
                    if isinstance(wrapper, Function):
                        yield Call("project", self.key(wrapper), span_of(file, decorator))
        for use in env.body.uses:
            written = use.func if isinstance(use, ast.Call) else use
            location = span_of(file, use)
            for reached in self._read_on_the_way(written, env):
                yield Call("project", self.key(reached), location)
            targets = self.inference.values(written, env)
            for target in targets:
                yield from self._call(target, use, env, location)
            if not targets and isinstance(use, ast.Call) and isinstance(written, ast.Name | ast.Attribute):
                yield Call(
                    "unresolved", written.id if isinstance(written, ast.Name) else written.attr, location
                )

    def _call(self, target: Value, use: ast.expr, env: Env, location: Span, depth: int = 0) -> Iterator[Call]:
        """A function that is only mentioned counts as called: it is being handed to something that will."""
        is_call = isinstance(use, ast.Call)
        if isinstance(target, SCALARS):
            return
        given = [self.inference.values(it, env) for it in getattr(use, "args", ())]
        if spec := spec_of(target):
            target = spec.handler
        callee = target.callee if isinstance(target, Bound) else target
        if function := unwrapped(target) if is_call or not isinstance(target, Instance) else None:
            self._pass(function, target, use, given, env)
            stdout = stdout_use(env.scope.module.file, location)
            yield Call("project", self.key(function), location, stdout=stdout)
            if isinstance(callee, Function) and callee is not function:
                yield Call("project", self.key(callee), location, stdout=stdout)
        elif isinstance(target, Class) and is_call:
            yield Call("project", self.key(target), location)
            for name in _CONSTRUCTORS:
                if isinstance(constructor := self.ev.attribute(target, name, None), Function):
                    self._pass(constructor, Bound(constructor, (target,)), use, given, env)
                    yield Call("project", self.key(constructor), location)
        elif isinstance(callee, External) and (is_call or self._is_handed_over(use, env)):
            named = [self.inference.values(it.value, env) for it in getattr(use, "keywords", ())]
            values = [*(callee.made_from or ()), *(it for options in (*given, *named) for it in options[:1])]
            types = tuple(type_name(options[0]) if options else "" for options in given)
            keywords = {
                it.arg: options[0] if options else OPAQUE
                for it, options in zip(getattr(use, "keywords", ()), named, strict=True)
            }
            positional = [options[0] if options else OPAQUE for options in given]
            writes = writing(callee, positional, keywords) if is_call and None not in keywords else ""
            stdout = stdout_use(env.scope.module.file, location, writes) if writes else ""
            yield Call("external", callee.name, location, types, tuple(dict.fromkeys(_texts(values))), stdout)
        elif isinstance(target, CONTAINERS) and not depth and env.scope.function:
            for element in self.inference.contents([target]):
                if isinstance(element, Function | Bound):
                    yield from self._call(element, ast.Name(""), env, location, depth + 1)

    def _is_handed_over(self, use: ast.expr, env: Env) -> bool:
        """As in `asyncio.to_thread(path.read_text)`. A variable holds a result, which is not a call."""
        if isinstance(use, ast.Name):
            values = self.inference.values(use, env)
            if any(isinstance(it, External) and it.made_from is not None for it in values):
                return False
        return use in env.body.handed_over

    def _pass(self, function: Function, target: Value, use: ast.expr, given: list[Values], env: Env) -> None:
        """Tells a function's parameters what its first caller gives them."""
        if function in self._keys or not isinstance(use, ast.Call):
            return
        names = [it.arg for it in (*function.node.args.posonlyargs, *function.node.args.args)]
        passed = dict(
            zip(names[len(target.leading) if isinstance(target, Bound) else 0 :], given, strict=False)
        )
        passed |= {it.arg: self.inference.values(it.value, env) for it in use.keywords if it.arg}
        inner = self.inference.env_of(function)
        inner.passed = passed | inner.passed
        inner.known.clear()

    def _read_on_the_way(self, node: ast.expr, env: Env) -> Iterator[Routine]:
        """The code that set the variables, and the getters, that a chain of attributes goes through."""
        while isinstance(node, ast.Attribute):
            for base in self.inference.values(node.value, env):
                if isinstance(base, Module):
                    yield from self._setting(node.attr, self.inference.env_of(base), env)
                elif isinstance(cls := base.cls if isinstance(base, Instance) else base, Class):
                    member = self.ev.attribute(cls, node.attr, None)
                    if isinstance(member, Function) and member.binding == "property":
                        yield member
                    elif not isinstance(member, Function | Bound):
                        yield cls
            node = node.value
        if isinstance(node, ast.Name) and (holder := self.inference.holder(node.id, env)):
            yield from self._setting(node.id, holder, env)

    def _setting(self, name: str, holder: Env, reader: Env) -> Iterator[Routine]:
        for _ in range(16):  # through re-exports
            node, alias = holder.body.imports.get(name, (None, None))
            if not (isinstance(node, ast.ImportFrom) and alias):
                break
            source = self.ev.imported(node.module or "", holder.scope.module.file, node.level)
            if not isinstance(source, Module):
                return
            name, holder = alias.name, self.inference.env_of(source)
        if isinstance(module := holder.scope, Module) and any(
            isinstance(it, ast.expr) for it in holder.body.values.get(name, ())
        ):
            if holder is not reader:
                yield module
            yield from self.inference.setters(name, module)


def _texts(values: Iterable[Value], depth: int = 0) -> Iterator[str]:
    for value in values:
        if isinstance(value, Instance) and type_name(value) == "pathlib.Path" and value.state:
            value = str(value.state)
        if isinstance(value, str) and value and not value.startswith(VIRTUAL_ROOT.rstrip("/")):
            yield str.__str__(value)
        elif isinstance(value, External) and value.made_from and depth < 6:
            yield from _texts(value.made_from[:1], depth + 1)


def _class_of(scope: Scope | None) -> Class | None:
    while scope is not None and not isinstance(scope, Class):
        scope = scope.parent
    return scope


def _location(routine: Routine) -> Span:
    if isinstance(routine, Module):
        return Span(routine.file.path)
    return name_span(routine.file if isinstance(routine, Function) else routine.module.file, routine.node)


def _display_name(routine: Routine) -> str:
    if isinstance(routine, Module):
        return routine.name
    if isinstance(routine, Class):
        return routine.node.name
    return f"{routine.owner.node.name}.{routine.name}" if routine.owner else routine.name
