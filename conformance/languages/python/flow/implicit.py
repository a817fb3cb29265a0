"""The calls that Python, or a library, makes without the code spelling them."""

import ast
from collections.abc import Iterator

from conformance.languages.python.flow.environments import Env
from conformance.languages.python.flow.inference import Inference
from conformance.languages.python.interpreter.values import Class, Function, Instance, Value

CONSTRUCTORS = ("__new__", "__init__", "__post_init__", "model_post_init")
_MANAGING = ("__enter__", "__aenter__", "__exit__", "__aexit__")
_WORKERS = ("threading.Thread", "threading.Timer", "multiprocessing.Process")


class Implicit:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference

    def around(self, env: Env, *, is_handler: bool) -> Iterator[tuple[ast.expr, Env]]:
        """What runs with a body: its decorators, its context managers, its arguments' validators."""
        inference = self._inference
        if function := env.scope.function:
            for decorator in getattr(function.node, "decorator_list", ()):
                written = decorator.func if isinstance(decorator, ast.Call) else decorator
                for wrapper in inference.values(written, inference.env_of(function.closure.module)):
                    if isinstance(wrapper, Function):
                        yield decorator, inference.env_of(wrapper)
        for name in sorted(env.body.parameters & env.body.annotations.keys()) if is_handler else ():
            for value in inference.name(name, env):
                if isinstance(value, Instance) and isinstance(value.cls, Class):
                    yield from ((env.body.annotations[name], it) for it in self._validators(value.cls))
        for manager in env.body.managers:
            for value in inference.values(manager, env):
                yield from ((manager, runs) for runs in self._methods(value, _MANAGING))

    def on_construction(self, cls: Class) -> Iterator[Env]:
        """Beside its constructors."""
        yield from self._validators(cls)
        for base in (it for it in cls.ancestry if isinstance(it, Class)):
            for keyword in (it for it in base.node.keywords if it.arg == "metaclass"):
                for metaclass in self._inference.values(keyword.value, self._inference.env_of(base)):
                    if isinstance(metaclass, Class):
                        yield from self._methods(self._inference.instance_of(metaclass), ("__call__",))

    def on_library_call(self, call: ast.Call, env: Env) -> Iterator[Env]:
        if isinstance(call.func, ast.Attribute) and call.func.attr in (
            "start",
            "model_validate",
            "model_validate_json",
        ):
            for value in self._inference.values(call.func.value, env):
                if isinstance(value, Class):
                    yield from self._validators(value)
                elif isinstance(value, Instance) and value.is_a(*_WORKERS):
                    yield from self._methods(value, ("run",))

    def _methods(self, receiver: Value, names: tuple[str, ...]) -> Iterator[Env]:
        for name in names:
            if hook := self._inference.interpreter.special(receiver, name):
                yield self._inference.method_of(hook.callee, receiver)

    def _validators(self, cls: Class) -> Iterator[Env]:
        for base in (it for it in cls.ancestry if isinstance(it, Class)):
            for member in (it for it in base.values.values() if isinstance(it, Function)):
                for decorator in getattr(member.node, "decorator_list", ()):
                    written = decorator.func if isinstance(decorator, ast.Call) else decorator
                    named = self._inference.values(written, self._inference.env_of(base))
                    if any(getattr(it, "name", "").endswith("validator") for it in named):
                        yield self._inference.env_of(member)
