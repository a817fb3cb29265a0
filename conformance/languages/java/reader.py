"""Reads Java servers. A framework is one module that defines a `Framework`, listed in `_FRAMEWORKS`."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeVar

from msgspec.structs import replace

from conformance.languages.java.compiler.failures import compile_failures
from conformance.languages.java.flow.code import JavaCode
from conformance.languages.java.flow.runtime import sdk_uses, transport_of
from conformance.languages.java.frameworks.framework import Declaration, Framework, Instructions, Sources
from conformance.languages.java.frameworks.helidon import HELIDON
from conformance.languages.java.frameworks.langchain4j import LANGCHAIN4J
from conformance.languages.java.frameworks.micronaut import MICRONAUT
from conformance.languages.java.frameworks.null_fields import null_field_in
from conformance.languages.java.frameworks.quarkus.annotated import QUARKUS
from conformance.languages.java.frameworks.sdk.registrations import SDK
from conformance.languages.java.frameworks.spring.annotated import SPRING
from conformance.languages.java.frameworks.stubs import never_answers, stub_in
from conformance.languages.java.interpreter.constants import Values
from conformance.languages.java.manifests.modules import Build, Module
from conformance.languages.java.manifests.project import ModuleProject
from conformance.languages.java.manifests.shipped import JavaFiles
from conformance.languages.java.symbols.names import Names
from conformance.languages.java.syntax.declarations import JavaFile, declarations
from conformance.languages.java.syntax.refusals import release_problem
from conformance.model.facts import Failure, Primitive, Problem, Prompt, Reading, Resource, Server, Tool
from conformance.model.spans import Span
from conformance.source.tree import Tree

P = TypeVar("P", bound=Primitive)

# The official SDK comes last: the others are built on it, or beside it.
_FRAMEWORKS = (
    QUARKUS,
    SPRING,
    MICRONAUT,
    HELIDON,
    LANGCHAIN4J,
    SDK,
)
_PACKAGES = {name: types for framework in _FRAMEWORKS for name, types in framework.packages.items()}
_CONSTANTS = {name: value for framework in _FRAMEWORKS for name, value in framework.constants.items()}
_MAY_REGISTER = re.compile(r"Manager|Specification|Registration|Callback|McpServer|Mcp\w*Client")


def read_java(tree: Tree) -> Reading:
    build = Build(tree)
    readers = [
        _ModuleReader(tree, build, module)
        for module in build.modules.values()
        if any(tree.in_focus(file.name) for file in module.files)
    ]
    found = {reader: list(reader.servers()) for reader in readers}
    if not any(found.values()):
        # Beside real servers, a module with the dependency and no primitive is their library.
        found = {reader: list(reader.empty_servers()) for reader in readers}
    servers = tuple(server for each in found.values() for server in each)
    reported = {problem for server in servers for problem in server.problems}
    stray = (problem for reader in readers for problem in reader.problems if problem not in reported)
    return Reading(servers, tuple(dict.fromkeys(stray)))


class _ModuleReader:
    def __init__(self, tree: Tree, build: Build, module: Module) -> None:
        self._build = build
        self._module = module
        self._whole = all(tree.in_focus(file.name) for file in module.files)
        names = Names((file.derived(declarations) for file in build.visible_files(module)), _PACKAGES)
        files = [file.derived(declarations) for file in module.files if tree.in_focus(file.name)]
        project = ModuleProject(tree, build, module)
        self._sources = Sources(files, names, Values(names, _CONSTANTS), project)
        self._shipped = JavaFiles(tree, build, module, project.steps)
        self.problems: tuple[Problem, ...] = (
            *filter(None, map(self._problem, files)),
            *build.problems(module),
        )

    def _problem(self, file: JavaFile) -> Problem | None:
        steps = self._sources.project.steps
        if file.problem or not (steps.compiles(file.source) and steps.release):
            return file.problem
        return release_problem(file.source, steps.release)

    def servers(self) -> Iterator[Server]:
        """Frameworks that share a module share its servers; the first with a declaration leads."""
        leaders: dict[str, Framework] = {}
        declared: dict[str, list[Declaration]] = {}
        for framework in _FRAMEWORKS:
            for each in framework.declarations(self._sources):
                leaders.setdefault(each.server, framework)
                declared.setdefault(each.server, []).append(self._with_flaws(each, framework))
        failures = self._failures(leaders.values(), chain(*declared.values())) if declared else ()
        for name in sorted(declared):
            yield self._server(leaders[name], name, declared[name], failures)

    def _with_flaws(self, declared: Declaration, framework: Framework) -> Declaration:
        if not declared.primitive.handler:
            return declared
        names, method = self._sources.names, declared.method
        stub = stub_in(names, method) or never_answers(names, method, refuses_null=framework.refuses_null)
        if stub:
            return replace(declared, primitive=replace(declared.primitive, stub=stub))
        flaw = null_field_in(self._sources, method) if declared.primitive.listed else None
        return replace(declared, primitive=replace(declared.primitive, unserved=flaw)) if flaw else declared

    def _failures(
        self, frameworks: Iterable[Framework], declared: Iterable[Declaration]
    ) -> tuple[Failure, ...]:
        """One build makes all the module's servers, so each of them has these."""
        refusals = dict.fromkeys(each.refusals for each in frameworks)
        return (
            *compile_failures(self._sources, {each.adapter.file for each in declared}),
            *(failure for refused in refusals for failure in refused(self._sources)),
        )

    def empty_servers(self) -> Iterator[Server]:
        framework = next(filter(self._sources.project.declares, _FRAMEWORKS), None)
        if self._whole and framework:
            yield self._server(framework, "", [], self._failures([framework], []))

    def _is_all_in_sight(self) -> bool:
        """No other module, generated class or registering code can add a primitive."""
        sources = self._sources
        if self.problems or len(self._build.modules) > 1 or not sources.project.steps.is_closed:
            return False
        return not any(_MAY_REGISTER.search(file.source.text) for file in sources.files)

    def _server(
        self, framework: Framework, name: str, own: list[Declaration], failures: tuple[Failure, ...]
    ) -> Server:
        requirement = self._build.requirement(self._module, framework)
        if own:
            location = own[0].adapter.file.span(own[0].adapter.identifier)
        else:
            location = requirement.manifest or Span(self._module.files[0].path)
        given = (each.instructions(self._sources, name) for each in reversed(_FRAMEWORKS))
        instructions = next(filter(None, given), Instructions())
        return Server(
            name=name or self._build.name(self._module),
            language="java",
            framework=framework.name,
            location=location,
            tools=_primitives(own, Tool),
            resources=_primitives(own, Resource),
            prompts=_primitives(own, Prompt),
            instructions=instructions.text,
            instructions_location=instructions.location,
            code=JavaCode(self._sources, own),
            requirement=requirement,
            sources=tuple(file.source.path for file in self._sources.files),
            problems=self.problems,
            failures=failures,
            surely_empty=not own and self._is_all_in_sight(),
            transport=transport_of(self._sources, framework),
            shipped=self._shipped,
            sdk_uses=tuple(sdk_uses(self._sources.files)),
        )


def _primitives(declared: list[Declaration], kind: type[P]) -> tuple[P, ...]:
    found, taken = [], set()
    for primitive in (each.primitive for each in declared):
        if isinstance(primitive, kind):
            public = primitive.uri if isinstance(primitive, Resource) else primitive.name
            served = isinstance(public, str) and primitive.presence == "served"
            found.append(replace(primitive, presence="shadowed") if served and public in taken else primitive)
            if served:
                taken.add(public)
    return tuple(found)
