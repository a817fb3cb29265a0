"""The interpreter, made to notice what happens to servers outside their own methods."""

from conformance.languages.typescript import schemas
from conformance.languages.typescript.frameworks import fastmcp, official, vendored
from conformance.languages.typescript.frameworks.registry import Registry, ServerObject, servers_in
from conformance.languages.typescript.interpreter import library
from conformance.languages.typescript.interpreter.core import Interpreter
from conformance.languages.typescript.interpreter.library.home import with_home
from conformance.languages.typescript.interpreter.values import Arguments, External, Object, Value
from conformance.languages.typescript.manifests import Project
from conformance.languages.typescript.modules import Resolver

_MAX_FIELDS = 32


class Follower(Interpreter):
    def __init__(self, resolver: Resolver, project: Project) -> None:
        self.project, self.registry = project, Registry(self, project.version_of)
        models = {**with_home(library.MODELS), **schemas.MODELS}
        for framework in (official, fastmcp, vendored):
            models |= framework.models(self.registry)
        super().__init__(resolver, models, library.member)
        self.on_unread.append(_note_handed_out)

    def call(self, callee: Value, arguments: Arguments) -> Value:
        if isinstance(callee, External) and callee.made_from:
            # A library that wraps a server, as those for tracing do, passes its methods on.
            method = callee.name.rpartition(".")[2]
            for wrapped in callee.made_from[:1]:
                if isinstance(wrapped, ServerObject) and method in wrapped.methods:
                    callee = self.get(wrapped, method)
        if isinstance(callee, Object):  # also the project's own method of a registering name
            self.registry.visit(arguments.place)
        return super().call(callee, arguments)


def _note_handed_out(callee: Value, arguments: Arguments) -> None:
    is_method_of_sdk = isinstance(callee, External) and isinstance(arguments.this, ServerObject)
    for value in arguments.values if is_method_of_sdk else (*arguments.values, arguments.this):
        fields = list(value.properties.values())[:_MAX_FIELDS] if type(value) is Object else []
        for server in (it for each in (value, *fields) for it in servers_in(each)):
            server.is_handed_out = True
