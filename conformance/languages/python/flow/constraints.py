"""What pydantic does to a value before a handler sees it: its declared type, and its validators."""

import ast
from collections.abc import Callable, Iterator

from conformance.languages.python.flow.bindings import Given
from conformance.languages.python.flow.environments import Env
from conformance.languages.python.flow.inference import Inference
from conformance.languages.python.frameworks.schemas import origin_name, union_members, without_metadata
from conformance.languages.python.interpreter.values import Class, Function, Instance, Subscripted, Value
from conformance.languages.python.syntax.parsing import name_span
from conformance.languages.python.syntax.walking import per_node, walk
from conformance.model.code import Call, Check, Passed
from conformance.model.composing import items, part_of
from conformance.model.origins import Origin, Parameter
from conformance.model.patterns import matches
from conformance.model.spans import Span

_FREE = (
    "builtins.{str,bytes,object,list,dict,set,frozenset,tuple}",
    "typing.{Any,List,Dict,Set,Tuple,Sequence,Mapping,Iterable}",
    "collections.abc.*",
    "pathlib.*Path",
    "pydantic.StrictStr",
)
_MAX_NESTING = 3
Models = set[tuple[Class, int]]  # each with how deeply it is nested


class Constraints:
    """The checks and the calls that stand for it."""

    def __init__(self, inference: Inference, key: Callable[[Env], str], plain: Models | None = None) -> None:
        """`plain` is given when only the calls are wanted. It gathers the models that make none."""
        self._inference, self._key, self._plain = inference, key, plain
        self.checks: list[Check] = []
        self.calls: list[Call] = []

    def of_handler(self, env: Env) -> None:
        function = env.scope.function
        assert function is not None
        place = name_span(function.file, function.node)
        is_screened = any(_screens(it) for it in self._decorators(function))
        for name in sorted(env.body.parameters):
            if is_screened:
                self.checks.append(Check("declared", Parameter(name), place))
            elif annotation := env.body.annotations.get(name):
                self._declared(annotation, env.body.values[name][:1], env, Parameter(name), place, 0)

    def of_construction(self, cls: Class, given: Origin, place: Span) -> None:
        """`given` has the arguments, by the name of their field."""
        if _is_enum(cls):
            self.checks.append(Check("among", given, place))
        elif any(origin_name(it).startswith("pydantic.") for it in cls.ancestry):
            self._model(cls, given, place, 0)
        elif isinstance(method := cls.values.get("__post_init__"), Function):
            self._member(method, given, place)

    def _model(self, cls: Class, value: Origin, place: Span, depth: int) -> None:
        if self._plain and (cls, depth) in self._plain:
            return
        made = len(self.calls)
        for base in (it for it in cls.ancestry if isinstance(it, Class)):
            env = self._inference.env_of(base)
            for name, field in base.annotations.items():
                default: list[ast.AST] = [field.value] if field.value else []
                self._declared(field.annotation, default, env, part_of(value, name), place, depth + 1)
            for member in (it for it in base.values.values() if isinstance(it, Function)):
                self._member(member, value, place)
        if self._plain is not None and len(self.calls) == made:
            self._plain.add((cls, depth))

    def _member(self, method: Function, model: Origin, place: Span) -> None:
        whole = method.name in ("__post_init__", "model_post_init")
        for decorator in getattr(method.node, "decorator_list", ()):
            written = decorator.func if isinstance(decorator, ast.Call) else decorator
            named = self._inference.values(written, self._inference.env_of(method.closure.module))
            if any(getattr(it, "name", "").endswith("validator") for it in named):
                fields = [
                    str(it.value) for it in getattr(decorator, "args", ()) if isinstance(it, ast.Constant)
                ]
                whole = not fields
                for name in fields:
                    self._validator(method, part_of(model, name.strip("*")), place)
        if whole:
            runs = self._key(self._inference.env_of(method))
            given = tuple(Passed(model, name=it.arg) for it in method.node.args.args[1:2])
            self.calls.append(Call("project", runs, place, given, model))

    def _validator(self, function: Function, value: Origin, place: Span) -> None:
        names = [it.arg for it in function.node.args.args if it.arg not in ("cls", "self")]
        given = tuple(Passed(value, name=name) for name in names[:1])
        runs = self._key(self._inference.env_of(function))
        self.calls.append(Call("project", runs, place, given, validates=True))

    def _declared(
        self, annotation: ast.expr, default: list[ast.AST], env: Env, value: Origin, place: Span, depth: int
    ) -> None:
        declared = self._inference.annotations.value(annotation, env.scope)
        if any(map(_has_pattern, (annotation, *default))) or not self._may_be_text(
            declared, value, place, depth
        ):
            self.checks.append(Check("declared", value, place))

    def _may_be_text(self, annotation: Value, value: Origin, place: Span, depth: int) -> bool:
        bare, metadata = without_metadata(annotation)
        if any(map(_restricts, metadata)):
            return False
        if (members := union_members(bare)) != [bare]:
            return any([self._may_be_text(it, value, place, depth) for it in members])  # noqa: C419
        if isinstance(bare, Class):
            if _is_enum(bare) or depth >= _MAX_NESTING:
                return False
            self._model(bare, value, place, depth)
            return True
        if not matches(origin_name(bare), _FREE):
            return False
        held = bare.items if isinstance(bare, Subscripted) else ()
        return not held or any(self._may_be_text(it, part_of(value), place, depth) for it in held[::-1])

    def _decorators(self, function: Function) -> Iterator[ast.AST]:
        env = self._inference.env_of(function.closure.module)
        for decorator in getattr(function.node, "decorator_list", ()):
            written = decorator.func if isinstance(decorator, ast.Call) else decorator
            yield from (it.node for it in self._inference.values(written, env) if isinstance(it, Function))


def fields_given(cls: Class, given: Given, origin: Callable[[ast.expr], Origin]) -> Origin:
    """What the constructor that a dataclass or a model is supplied with stores, by name."""
    names = [name for base in cls.ancestry[::-1] if isinstance(base, Class) for name in base.annotations]
    if len(given.keywords) == 1 and not given.keywords[0].arg and not given.positional:
        return origin(given.keywords[0].value)
    placed = dict(zip(names or [""], given.positional, strict=False))
    placed |= {it.arg: it.value for it in given.keywords if it.arg}
    return items(map(origin, placed.values()), tuple(placed))


@per_node
def _has_pattern(node: ast.AST) -> bool:
    return any(isinstance(it, ast.keyword) and it.arg == "pattern" for it in walk(node))


def _is_enum(cls: Class) -> bool:
    return any(origin_name(it).startswith("enum.") for it in cls.ancestry)


def _restricts(mark: Value) -> bool:
    """A validator, or a pattern, among the metadata of `Annotated`."""
    name = origin_name(mark.cls if isinstance(mark, Instance) else mark)
    has_pattern = isinstance(mark, Instance) and mark.site is not None and "pattern" in mark.site.keywords
    return has_pattern or name.endswith(("Validator", "Predicate", "StringConstraints"))


@per_node
def _screens(decorator: ast.AST) -> bool:
    """Whether its wrapper picks among the arguments that it passes on, as one that validates them does."""
    nodes = walk(decorator)
    gathered = {
        it.arg for node in nodes if isinstance(node, ast.arguments) for it in (node.vararg, node.kwarg) if it
    }
    wholes = [it.value for it in nodes if isinstance(it, ast.Subscript | ast.Attribute)]
    wholes += [it.iter for it in nodes if isinstance(it, ast.For | ast.comprehension)]
    binds = any(isinstance(it, ast.Attribute) and it.attr in ("bind", "bind_partial") for it in nodes)
    return binds or any(isinstance(it, ast.Name) and it.id in gathered for it in wholes)
