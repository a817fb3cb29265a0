"""The Python front end."""

import sys
from collections import defaultdict
from collections.abc import Iterator

from conformance.languages.causes import diagnose
from conformance.languages.python.flow.code import ProjectCode
from conformance.languages.python.flow.stdout import transport_of
from conformance.languages.python.frameworks import full_library
from conformance.languages.python.frameworks.registry import Reader, ServerState
from conformance.languages.python.interpreter.layout import Layout
from conformance.languages.python.interpreter.library.reflection import running
from conformance.languages.python.interpreter.values import Module
from conformance.languages.python.listing.details import instructions
from conformance.languages.python.listing.discovery import Discovery
from conformance.languages.python.listing.flaws import with_flaws
from conformance.languages.python.listing.merging import Listed, top_level_listings
from conformance.languages.python.listing.orphans import Orphans
from conformance.languages.python.listing.primitives import primitives
from conformance.languages.python.listing.refusals import with_refusals
from conformance.languages.python.listing.sdk_uses import sdk_uses
from conformance.languages.python.manifests import Manifest, project_folders, read_manifest
from conformance.languages.python.shipped import PythonFiles
from conformance.languages.python.startup.launches import Startup
from conformance.languages.python.syntax.parsing import parse, span_of
from conformance.languages.python.syntax.spelling import spelling
from conformance.model.facts import Problem, Prompt, Reading, Requirement, Resource, Server, Tool, Unknown
from conformance.model.regexes import regex
from conformance.source.files import SourceFile
from conformance.source.tree import Tree

_FRAMEWORK_PACKAGE = regex(r"fastmcp|mcp|arcade_\w+|fastapi_mcp")
_STACK_DEPTH = 6000  # each call in the project's code takes about twenty frames here


def projects_in(tree: Tree) -> Iterator[tuple[list[str], str, list[SourceFile], Manifest]]:
    """Each project's folder, sources and manifest, after the folders of them all."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _STACK_DEPTH))
    folders = project_folders(tree)
    projects: dict[str, list[SourceFile]] = defaultdict(list)
    for file in tree.ending(".py"):
        if tree.in_focus(file.name):
            projects[max((it for it in folders if file.name.startswith(it)), key=len)].append(file)
    for folder, files in projects.items():
        manifest = read_manifest(tree, folder, files)
        if not manifest.location and folder:
            manifest = read_manifest(tree, "", files)
        yield folders, folder, files, manifest


def read_python(tree: Tree) -> Reading:
    servers: list[Server] = []
    stray: list[Problem] = []
    for folders, folder, files, manifest in projects_in(tree):
        problems = [
            *(problem for file in files if (problem := parse(file).problem)),
            *(_with_cause(tree, it) for it in manifest.problems),
        ]
        reader = Reader(Layout(tree, folders, folder), full_library(), manifest)
        found = list(_servers(reader, files, tuple(problems)))
        servers += found
        if not found:
            failures = Startup(reader, files).without_server() if _uses_framework(files) else ()
            stray += [*problems, *(it.as_problem() for it in with_refusals(failures, reader, files))]
    return Reading(tuple(servers), tuple(stray))


def _with_cause(tree: Tree, problem: Problem) -> Problem:
    if problem.kind != "syntax":
        return problem
    return diagnose(tree.at(problem.location.path), problem.detail, problem.location, cut_off=False)


def _servers(reader: Reader, files: list[SourceFile], problems: tuple[Problem, ...]) -> Iterator[Server]:
    if not _uses_framework(reader.interpreter.layout.sources):
        return
    Discovery(reader, files).run()
    own = set(files)
    for state, listing in top_level_listings(reader):
        if state.site.file in own or any(item.site.file in own for item in listing):
            yield server_facts(reader, state, listing, files, problems)


def _uses_framework(files: list[SourceFile]) -> bool:
    return any(file.derived(_names_framework) for file in files)


def _names_framework(file: SourceFile) -> bool:
    return any(map(_FRAMEWORK_PACKAGE.fullmatch, spelling(file).names))


def server_facts(
    reader: Reader,
    state: ServerState,
    listing: list[Listed],
    files: list[SourceFile],
    problems: tuple[Problem, ...],
) -> Server:
    by_function = [item for item in listing if item.owner.framework.name != "mcp-lowlevel"]

    def module_of(file: SourceFile) -> Module:
        return reader.interpreter.module_at(reader.interpreter.layout.place_of(file))

    declaring = [module_of(item.site.file) for item in by_function if item.site.decorated]
    own = {state.site.file, *(it.site.file for it in listing)}
    own.update(it.file for item in listing if (it := running(item.spec.handler)))
    outcome = Startup(reader, files).of(state)
    transport, early_writes = transport_of(reader, state, own, files)
    code = ProjectCode(
        reader, module_of(state.site.file), [item.spec.handler for item in listing], declaring, early_writes
    )
    found = list(with_flaws(reader, listing, primitives(listing, code.key_of_handler)))
    return Server(
        name=str.__str__(state.name)
        if isinstance(state.name, str) and state.name
        else reader.interpreter.layout.module_name(state.site.file.name),
        language="python",
        framework=state.framework.name,
        location=span_of(state.site.file, state.site.node),
        tools=tuple(it for it in found if isinstance(it, Tool)),
        resources=tuple(it for it in found if isinstance(it, Resource)),
        prompts=tuple(it for it in found if isinstance(it, Prompt)),
        **instructions(state),
        code=code,
        requirement=_requirement(reader.manifest, state),
        sources=tuple(file.path for file in files),
        problems=problems,
        failures=with_refusals(outcome.failures, reader, files),
        sdk_gaps=outcome.gaps,
        transport=transport,
        shipped=PythonFiles(
            reader.interpreter.layout.tree, reader.interpreter.layout.sources, reader.manifest
        ),
        out_of_steps=reader.interpreter.machine.exhausted,
        surely_empty=Orphans(reader).is_surely_empty(state),
        sdk_uses=tuple(sdk_uses(state, own)),
    )


def _requirement(manifest: Manifest, state: ServerState) -> Requirement:
    providers = state.framework.distributions
    declared = tuple(it for it in manifest.dependencies if it.name in providers)
    return Requirement(
        expected=providers[0],
        manifest=manifest.location,
        declared=declared if declared or manifest.complete else Unknown(),
    )
