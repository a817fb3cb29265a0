"""What an expression may stand for inside a function that has not run.

Order and conditions are ignored, so that no call is missed for lying on a path that seems not taken.
Names from outside the function take the values that the interpreter found at start-up.
"""

import ast
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVarTuple

from conformance.languages.python.flow.annotations import Annotations
from conformance.languages.python.flow.bindings import Entered, Given, bound
from conformance.languages.python.flow.environments import Env, body_of
from conformance.languages.python.flow.streams import CONSOLE_MAKERS, console
from conformance.languages.python.flow.variants import (
    Display,
    Values,
    flattened,
    informative,
    is_plain_object_of,
    shapes,
)
from conformance.languages.python.frameworks.registry import Reader, spec_of
from conformance.languages.python.interpreter.library.builtin import ENTERS
from conformance.languages.python.interpreter.library.files import PATH
from conformance.languages.python.interpreter.library.reflection import unwrapped
from conformance.languages.python.interpreter.library.settings import GETTERS
from conformance.languages.python.interpreter.values import (
    CONTAINERS,
    DATA,
    OPAQUE,
    Bound,
    Class,
    External,
    Function,
    Instance,
    Module,
    Scope,
    Value,
    either,
)

Ts = TypeVarTuple("Ts")

_MAX_DEPTH = 40
_MAX_VALUES = 256
_MAX_REEXPORTS = 16
_MAX_VARIANTS = 48  # of one function; further callers give it nothing that is known
_PATH_TO_PATH = frozenset(
    [
        "parent",
        "parents",
        "resolve",
        "absolute",
        "expanduser",
        "joinpath",
        "with_name",
        "with_suffix",
        "with_stem",
        "relative_to",
        "home",
        "cwd",
        "glob",
        "rglob",
        "iterdir",
    ]
)
_PATH_TYPES = ("builtins.str", PATH)
_NO_ARGUMENTS = ast.Call(ast.Name(""), [], [])
_LITERALS: dict[type, Value] = {ast.JoinedStr: "", ast.DictComp: {}, ast.ListComp: [], ast.SetComp: []}
# Indexing one of their objects gives another: a column, a collection.
_INDEXED_LIBRARIES = ("pandas.", "polars.", "numpy.", "pymongo.", "motor.")


class Inference:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.interpreter = reader, reader.interpreter
        self.annotations = Annotations(self.interpreter)
        self.instance_of = self.annotations.instance_of
        self._envs: dict[Scope | Function, Env] = {}
        self._nested: dict[tuple[ast.AST, Env], Function] = {}
        self._variants: dict[Function, dict[frozenset[object], Env]] = {}
        self._objects: dict[tuple[Class, Env], Instance] = {}
        self._constructed: dict[Instance, Env] = {}  # with the variant of `__init__` that builds it
        self._setters: dict[Module, dict[str, list[Function]]] = {}
        self._depth = 0

    def env_of(self, owner: Scope | Function) -> Env:
        if owner not in self._envs:
            self._envs[owner] = self._new_env(owner)
        return self._envs[owner]

    def _new_env(self, owner: Scope | Function) -> Env:
        if isinstance(owner, Module):
            return Env(owner.tree, owner, None)
        outside = owner.closure if isinstance(owner, Function) else owner.parent
        while outside and (outside.in_class or not (outside.function or isinstance(outside, Module))):
            outside = outside.parent
        assert outside is not None
        if isinstance(owner, Class):
            return Env(owner.node, owner, self.env_of(outside))
        if isinstance(owner, Scope):
            assert owner.function is not None
            return Env(owner.function.node, owner, self.env_of(outside))
        scope = Scope(0, owner.closure.module, owner.closure)
        scope.function = owner
        env = self._envs[scope] = Env(owner.node, scope, self.env_of(outside))
        if owner.owner and owner.binding != "static" and owner.node.args.args:
            receiver = owner.owner if owner.binding == "class" else self.instance_of(owner.owner)
            env.passed[owner.node.args.args[0].arg] = [receiver]
        return env

    def entered(self, function: Function, passed: dict[str, Values]) -> Env:
        """The variant of a function whose parameters are given these."""
        usual = self.env_of(function)
        given = {
            name: shaped
            for name, values in passed.items()
            if values and values != usual.passed.get(name)
            if (shaped := shapes(self._telling(values, name, usual), keeps_texts=usual.body.reflects))
        }
        if not given:
            return usual
        variants = self._variants.setdefault(function, {})
        key: frozenset[object] = frozenset((name, each) for name in given for each in given[name])
        if key not in variants and len(variants) < _MAX_VARIANTS:
            variants[key] = self._new_env(function)
            variants[key].passed |= {name: list(each.values()) for name, each in given.items()}
        return variants.get(key, usual)

    def _telling(self, values: Values, parameter: str, env: Env) -> Values:
        """Those that say more than the parameter's annotation."""
        annotation = env.body.annotations.get(parameter)
        if annotation is None or env.body.reflects:
            return values
        declared = self.typed(annotation, env)
        if declared and all(type_name(it).startswith("builtins.") for it in declared):
            return [it for it in values if isinstance(it, CONTAINERS) and it]
        libraries = {it.name.partition(".")[0] for it in declared if isinstance(it, External)}
        return [it for it in values if not is_plain_object_of(libraries, it)]

    def called(self, function: Function, target: Value, given: Given, env: Env) -> Env:
        """The variant that runs when `env` calls `target`, which is the function bound or wrapped."""
        passed = {name: self.values(node, env) for name, node in bound(function, target, given)}
        if isinstance(target, Bound):
            names = [it.arg for it in (*function.node.args.posonlyargs, *function.node.args.args)]
            fixed = dict(zip(names, target.leading, strict=False)) | (target.keywords or {})
            passed = {name: informative([it]) for name, it in fixed.items()} | passed
            receiver = target.leading[0] if target.leading and target.keywords is None else None
            ancestry = getattr(receiver.cls if isinstance(receiver, Instance) else receiver, "ancestry", ())
            is_own = function.owner in ancestry and isinstance(receiver, Class) == (
                function.binding == "class"
            )
            if names and receiver is not None and not is_own:  # an override, met through its base class
                del passed[names[0]]
        return self.entered(function, passed)

    def method_of(self, method: Function, receiver: Value) -> Env:
        return self.called(method, Bound(method, (receiver,)), Given(), self.env_of(method))

    def as_started(self, routine: Scope | Function) -> Env:
        """With the arguments that start-up gave it."""
        ran = self.interpreter.last_scope.get(routine.node) if isinstance(routine, Function) else None
        if ran is None or not isinstance(routine, Function):
            return self.env_of(routine)
        names = self.env_of(routine).body.parameters
        return self.entered(routine, {name: informative([ran.values.get(name)]) for name in names})

    def built(self, cls: Class, given: Given, env: Env) -> Instance:
        """Objects whose constructor is given different things hold different things."""
        constructor = self.interpreter.attribute(cls, "__init__", None)
        if not isinstance(constructor, Function):
            return self.instance_of(cls)
        variant = self.called(constructor, Bound(constructor, (self.instance_of(cls),)), given, env)
        if len(variant.passed) < 2:
            return self.instance_of(cls)
        if (cls, variant) not in self._objects:
            self._objects[cls, variant] = Instance(0, cls)
            self._constructed[self._objects[cls, variant]] = variant
        return self._objects[cls, variant]

    def _constructors(self, receiver: Value) -> dict[Function | None, Env]:
        """The variants of `__init__` that ran for it: its own class's, and those that it calls."""
        pending = [self._constructed[receiver]] if receiver in self._constructed else []
        found: dict[Function | None, Env] = {}
        for env in pending:
            if found.setdefault(env.scope.function, env) is env:
                pending += (
                    self.called(function, target, Given.of(use), env)
                    for use in env.body.uses
                    if isinstance(use, ast.Call) and getattr(use.func, "attr", "") == "__init__"
                    for target in self.values(use.func, env)
                    if (function := unwrapped(target)) and function not in found
                )
        return found

    def _once(self, env: Env, key: object, compute: Callable[[*Ts], Values], *given: *Ts) -> Values:
        known = env.known
        if key not in known:
            if self._depth > _MAX_DEPTH:
                return []
            known[key] = []  # a value may be defined through itself
            self._depth += 1
            try:
                found = compute(*given)
            finally:
                self._depth -= 1
            known[key] = _distinct(found) if len(found) > 1 else found
        return known[key]

    def holder(self, name: str, env: Env) -> Env | None:
        current: Env | None = env
        while current and not (name in current.body.bound or name in current.scope.values):
            current = current.parent
        return current

    def declaring(self, holder: Env, name: str) -> tuple[Env, str] | None:
        """Where an imported variable is declared, and its name there. None for a library's."""
        for _ in range(_MAX_REEXPORTS):
            node, alias = holder.body.imports.get(name, (None, None))
            if not (isinstance(node, ast.ImportFrom) and alias):
                break
            source = self.interpreter.imported(node.module or "", holder.scope.module.file, node.level)
            if not isinstance(source, Module):
                return None
            name, holder = alias.name, self.env_of(source)
        return holder, name

    def name(self, name: str, env: Env) -> Values:
        if name in env.known:  # only its holder keeps it
            return env.known[name]
        holder = self.holder(name, env)
        if holder is None:
            return informative([self.interpreter.lookup(name, env.scope.module)])
        return self._once(holder, name, self._bound_value, name, holder)

    def _bound_value(self, name: str, env: Env) -> Values:
        ran = informative([self.interpreter.load(env.scope, name)]) if name in env.scope.values else []
        if ran or env.passed.get(name):
            if ran and not (isinstance(ran[0], list | dict) and not ran[0]):
                return ran
            # An empty collection is filled later, with what its annotation says.
            return [*(ran or env.passed[name]), *self.typed(env.body.annotations.get(name), env)]
        if name in env.body.imports:
            return self._imported(name, env)
        found = self.written(name, env)
        if isinstance(env.scope, Module):
            found += [
                it
                for setter in self.setters(name, env.scope)
                for it in self.written(name, self.env_of(setter))
            ]
        return found

    def _imported(self, name: str, env: Env) -> Values:
        node, alias = env.body.imports[name]
        file = env.scope.module.file
        if isinstance(node, ast.ImportFrom):
            return self.attribute(self.interpreter.imported(node.module or "", file, node.level), alias.name)
        return informative([self.interpreter.import_one(node, alias, file)])

    def setters(self, name: str, module: Module) -> list[Function]:
        """The module's functions that assign one of its variables."""
        if module not in self._setters:
            found = self._setters[module] = {}
            for node in self.env_of(module).body.definitions if "global " in module.file.text else ():
                if function := self.interpreter.last_function.get(node):
                    body = body_of(node)
                    for each in body.outer & body.values.keys():
                        found.setdefault(each, []).append(function)
        return self._setters[module].get(name, [])

    def written(self, name: str, env: Env) -> Values:
        found = [*self.typed(env.body.annotations.get(name), env)]
        for node in env.body.values.get(name, ()):
            if isinstance(node, ast.expr):
                found += self.values(node, env)
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                found.append(self._nested.setdefault((node, env), Function(0, node, env.scope, {})))
            elif isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
                found += self.contents(self.values(node.iter, env))
        return found

    def typed(self, annotation: ast.expr | None, env: Env) -> Values:
        """Objects of the types that an annotation names."""
        return self.annotations.objects(annotation, env.scope)

    def contents(self, collections: Values) -> Values:
        found: Values = []
        for value in collections:
            if isinstance(value, CONTAINERS):
                found += list(value.values() if isinstance(value, dict) else value)[:_MAX_VALUES]
            elif isinstance(value, External) and value.name == PATH:
                found.append(value)
        return informative(found)

    def values(self, node: ast.expr, env: Env) -> Values:
        if type(node) is ast.Name:
            return env.known.get(node.id) or self.name(node.id, env)
        if type(node) is ast.Constant:
            return [] if node.value is None else [node.value]
        if node in env.known:
            return env.known[node]
        if type(node) in _LITERALS:
            return [_LITERALS[type(node)]]
        return self._once(env, node, self._compound, node, env)

    def _compound(self, node: ast.expr, env: Env) -> Values:
        found: Values = []
        if type(node) is ast.Attribute:
            if type(node.value) is ast.Call and getattr(node.value.func, "id", "") == "super":
                owner = env.scope.function and env.scope.function.owner
                return self._member(owner.ancestry[1:], node.attr, self.instance_of(owner)) if owner else []
            for value in self.values(node.value, env):
                found += self.attribute(value, node.attr)
            return found
        if type(node) is ast.Call:
            for callee in self.values(node.func, env):
                found += self._result(callee, node, env)
            return found
        match node:
            case Entered(value):
                return [it for manager in self.values(value, env) for it in self._entered(manager)]
            case ast.Await(value) | ast.NamedExpr(_, value):
                return self.values(value, env)
            case ast.IfExp(_, body, orelse):
                return self.values(body, env) + self.values(orelse, env)
            case ast.BoolOp(_, operands):
                found = [it for operand in operands for it in self.values(operand, env)]
                return sorted(found, key=lambda it: type_name(it) in GETTERS)  # the fallback comes first
            case ast.BinOp(left, ast.Div()):
                paths = [it for it in self.values(left, env) if type_name(it) == PATH]
                return [External(PATH, tuple(paths[:1]))] if paths else []
            case ast.BinOp(left, ast.Add()):
                return [it for it in self.values(left, env) if isinstance(it, str)]
            case ast.Subscript(value, index):
                return [it for each in self.values(value, env) for it in self._item(each, index)]
            case ast.List(items) | ast.Set(items):
                return [[it for item in items for it in self.values(item, env)]]
            case ast.Tuple(items):
                is_placed = not any(isinstance(it, ast.Starred) for it in items)
                return [self._display(range(len(items)) if is_placed else (), items, env)]
            case ast.Dict(keys, items):
                return [self._display((getattr(it, "value", None) for it in keys), items, env)]
        return []

    def _entered(self, manager: Value) -> Values:
        hook = self.interpreter.special(manager, "__enter__") or self.interpreter.special(
            manager, "__aenter__"
        )
        found = self.returned(self.method_of(hook.callee, manager)) if hook else []
        # A base class's `return self` gives the subclass's object.
        is_itself = any(
            isinstance(it, Instance) and it.cls in getattr(manager.cls, "ancestry", ()) for it in found
        )
        return found if found and not is_itself else [manager]

    def _display(self, keys: Iterable[object], items: list[ast.expr], env: Env) -> Display:
        values = [self.values(item, env) for item in items]
        display = Display(it for options in values for it in options)
        display.by_key = dict(zip(keys, values, strict=False))
        return display

    def _item(self, collection: Value, index: ast.expr | None) -> Values:
        if isinstance(collection, External) and collection.name.startswith(_INDEXED_LIBRARIES):
            return [collection]
        if isinstance(index, ast.Constant):
            key = index.value
            if isinstance(collection, Display) and key in collection.by_key:
                return collection.by_key[key]
            if isinstance(collection, dict) and key in collection:
                return informative([collection[key]])
            if isinstance(collection, tuple) and isinstance(key, int) and key < len(collection):
                return informative([collection[key]])
        return self.contents([collection])

    def _result(self, callee: Value, call: ast.Call, env: Env) -> Values:
        callee = flattened(callee)
        function = callee.callee if isinstance(callee, Bound) else callee
        if isinstance(function, Function):
            return self.returned(self.called(function, callee, Given.of(call), env))
        if isinstance(callee, Bound):
            if isinstance(callee.callee, External) and isinstance(
                callee.leading[0] if callee.leading else 0, CONTAINERS
            ):
                picks = callee.callee.name.endswith((".get", ".pop"))
                key = call.args[0] if call.args else None
                return self._item(callee.leading[0], key) if picks else list(callee.leading[:1])
            if type_name(callee.callee) == "builtins.str.lower":
                return [it.lower() for it in callee.leading if isinstance(it, str)]
            return self._result(callee.callee, call, env)
        if isinstance(callee, Class):
            return [self.built(callee, Given.of(call), env)]
        if not isinstance(callee, External):
            return []
        given = [self.values(argument, env) for argument in call.args]
        if callee.name in ("typing.cast", "contextlib.closing", "builtins.sorted", "builtins.list"):
            return given[-1] if given else []
        if callee.name in ("builtins.next", "builtins.anext") and given:  # a generator stands for its items
            return [
                each for it in given[0] for each in (self.contents([it]) if isinstance(it, DATA) else [it])
            ]
        if callee.name.endswith(".Depends") and given:  # the parameter gets what that function gives
            return [it for provider in given[0] for it in self._result(provider, _NO_ARGUMENTS, env)]
        if callee.name == "functools.partial" and given:
            leading = tuple(either(values) for values in given[1:])
            fixed = {it.arg: either(self.values(it.value, env)) for it in call.keywords if it.arg}
            return [flattened(Bound(it, leading, fixed)) for it in given[0]]
        if callee.name.endswith(ENTERS):
            return given[0] if given else []
        if callee.name == "builtins.getattr" and len(given) > 1:
            names = [it for it in given[1] if isinstance(it, str)]
            if found := [it for base in given[0] for name in names for it in self.attribute(base, name)]:
                return found
        if callee.name in CONSOLE_MAKERS:  # `**options` may name a file
            named = {it.arg or "file": self.values(it.value, env) if it.arg else [] for it in call.keywords}
            return [console({key: values[0] if values else OPAQUE for key, values in named.items()})]
        if callee.name in GETTERS:  # an optional setting is taken as unset
            defaults = [*call.args[1:], *(it.value for it in call.keywords if it.arg == "default")]
            texts = [it for node in defaults for it in self.values(node, env) if type_name(it) in _PATH_TYPES]
            return [*texts, External(callee.name, ())]
        name = PATH if callee.name == "importlib.resources.files" else callee.name
        owner, _, method = name.rpartition(".")
        made_from = (*(callee.made_from or ()), *(values[0] for values in given if values))
        return [External(PATH if owner == PATH and method in _PATH_TO_PATH else name, made_from)]

    def returned(self, env: Env) -> Values:
        def compute() -> Values:
            declared = self.typed(getattr(env.node, "returns", None), env)
            if any(not type_name(it).startswith("builtins.") for it in declared):
                return declared
            found = [it for result in env.body.results for it in self.values(result, env)]
            return [*found, *(it for it in declared if isinstance(it, CONTAINERS))] if found else declared

        return self._once(env, "return", compute)

    def lifespans(self, context: External) -> list[Function]:
        """The functions whose result a framework's context object may carry."""
        servers = self.reader.servers if "mcp" in context.name else ()
        return [it.lifespan for it in servers if isinstance(it.lifespan, Function)]

    def attribute(self, value: Value, name: str) -> Values:
        if isinstance(value, (Instance, Class)):
            if spec := spec_of(value):
                return informative([spec.handler]) if name == "fn" else []
            return self._object_attribute(value, name)
        if isinstance(value, Module):
            if self.holder(name, self.env_of(value)):
                return self.name(name, self.env_of(value))
        elif isinstance(value, External):
            if name == "lifespan_context" and "mcp" in value.name:
                return [
                    it for lifespan in self.lifespans(value) for it in self.returned(self.env_of(lifespan))
                ]
            if value.name == PATH and name in ("parent", "parents"):
                return [value]
            if value.made_from is not None and value.name.startswith(
                ("builtins.dict.", "builtins.list.", "builtins.getattr")
            ):
                return []  # an element of unknown type
        elif isinstance(value, Display) and name == "get":
            return [Bound(External("builtins.dict.get"), (value,))]
        return informative([self.interpreter.attribute(value, name)])

    def _object_attribute(self, value: Instance | Class, name: str) -> Values:
        cls = value.cls if isinstance(value, Instance) else value
        is_stored = isinstance(value, Instance) and name in value.values
        stored = informative([value.values[name]]) if is_stored else []
        if isinstance(cls, External):
            return stored or self.attribute(External(cls.name, (value,)), name)
        return stored or self._once(self.env_of(cls), (name, value), self._member, cls.ancestry, name, value)

    def _member(self, ancestry: list[Value], name: str, receiver: Instance | Class) -> Values:
        classes = [base for base in ancestry if isinstance(base, Class)]
        for base in classes:
            if found := informative([base.values.get(name)]):
                if not isinstance(found[0], Function):
                    return found
                if found[0].binding == "property":
                    return self.returned(self.method_of(found[0], receiver))
                overrides = [it.values.get(name) for it in _descendants(base)]
                methods = [found[0], *(it for it in overrides if isinstance(it, Function))]
                return [it if it.binding == "static" else Bound(it, (receiver,)) for it in methods]
        found, constructors = [], self._constructors(receiver)
        for base in classes:
            found += (
                self.typed(base.annotations[name].annotation, self.env_of(base))
                if name in base.annotations
                else []
            )
            for method in base.values.values():
                if isinstance(method, Function) and f"self.{name}" in body_of(method.node).values:
                    found += self.written(
                        f"self.{name}", constructors.get(method) or self.method_of(method, receiver)
                    )
        library = next((it for it in ancestry if isinstance(it, External) and "." in it.name), None)
        if found or library is None or library.name.startswith(("abc.", "typing.", "builtins.object")):
            return found
        return [External(f"{library.name}.{name}", ())]


def _distinct(values: Values) -> Values:
    """Library objects of one name lead to the same calls, unless they hold different streams."""
    found: dict[object, Value] = {}
    for it in values:
        if type(it) is External:
            found[it.name, it.made_from and getattr(it.made_from[0], "name", None)] = it
        else:
            found[str.__str__(it) if isinstance(it, str) else id(it)] = it
    return list(found.values())[:_MAX_VALUES]


def _descendants(cls: Class) -> Iterator[Class]:
    for subclass in cls.subclasses:
        if isinstance(subclass, Class):
            yield subclass
            yield from _descendants(subclass)


def type_name(value: Value) -> str:
    value = value.cls if isinstance(value, Instance) else value
    if isinstance(value, DATA):
        kind = str if isinstance(value, str) else list if isinstance(value, Display) else type(value)
        return f"builtins.{kind.__name__}"
    return value.name if isinstance(value, External) else ""
