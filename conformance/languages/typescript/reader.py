"""The front end for TypeScript and JavaScript."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.languages.typescript import SDKS
from conformance.languages.typescript.flow.code import ProjectCode
from conformance.languages.typescript.flow.shipped import TypeScriptFiles
from conformance.languages.typescript.flow.transport import transport_of
from conformance.languages.typescript.frameworks import vendored
from conformance.languages.typescript.frameworks.following import Follower
from conformance.languages.typescript.frameworks.registry import Registry, ServerState, is_nothing, member
from conformance.languages.typescript.interpreter.values import Object
from conformance.languages.typescript.listing.discovery import Discovery
from conformance.languages.typescript.listing.flaws import Flaws
from conformance.languages.typescript.listing.imports import import_failures, sdk_uses
from conformance.languages.typescript.listing.merging import Listed, listings
from conformance.languages.typescript.listing.primitives import Primitives, handler_of
from conformance.languages.typescript.listing.served import Schemas
from conformance.languages.typescript.listing.sites import sites_in
from conformance.languages.typescript.listing.slips import is_never_connected
from conformance.languages.typescript.listing.texts import text_fact
from conformance.languages.typescript.listing.unbound import UnboundNames
from conformance.languages.typescript.manifests import Project, projects_in
from conformance.languages.typescript.modules import Resolver
from conformance.languages.typescript.syntax.parsing import parse
from conformance.model.facts import Flaw, Problem, Prompt, Reading, Resource, Server, Tool
from conformance.source.tree import Tree


def read_typescript(tree: Tree) -> Reading:
    servers: list[Server] = []
    stray: list[Problem] = []
    resolver = vendored.BundleResolver(tree)
    for project in projects_in(tree):
        problems = (*(it for file in project.files if (it := parse(file).problem)), *project.problems)
        found = list(_servers(resolver, project, problems)) if _may_hold_server(project) else []
        servers += found
        stray += () if found else problems
    return Reading(tuple(servers), tuple(stray))


def _may_hold_server(project: Project) -> bool:
    return any(any(sdk in it.text for sdk in SDKS) or it.derived(sites_in) for it in project.files)


def _servers(resolver: Resolver, project: Project, problems: tuple[Problem, ...]) -> Iterator[Server]:
    registry = Follower(resolver, project).registry
    discovery = Discovery(registry, project)
    discovery.run()
    own = set(project.files)
    for state, listing in listings(registry.rt, registry.servers, discovery.never_met):
        if state.site.file in own or any(it.declaration.site.file in own for it in listing):
            yield _facts(registry, resolver, project, state, listing, problems)


def _facts(
    registry: Registry,
    resolver: Resolver,
    project: Project,
    state: ServerState,
    listing: list[Listed],
    problems: tuple[Problem, ...],
) -> Server:
    rt, served = registry.rt, Schemas(registry.rt, project.installs)
    declaring = (it.declaration.site.file for it in listing if not it.declaration.is_listed)
    adapters = list(dict.fromkeys([state.site.file, *declaring]))
    code = ProjectCode(rt, resolver, project, [handler_of(it) for it in listing], adapters, state.site)
    primitives, flaws = Primitives(rt, served, listing, code.key_of), Flaws(served, project.files, code)
    found = [flaws.added(it, primitives.of(it)) for it in listing]
    failures = [*import_failures(resolver, state.site.file), *state.failures]
    registering = {it.declaration.site.file for it in listing if it.standing == "served"}
    unbound = UnboundNames(resolver, project, state.site.file, registering)
    failures += unbound.failures(rt.undeclared, is_stdio="stdio" in state.transports)
    is_idle = not (state.is_started or state.is_handed_out or problems or rt.exhausted)
    if is_idle and is_never_connected(
        state.site.file, project, is_fastmcp=state.framework.dialect == "fastmcp"
    ):
        found = [replace(it, unserved=Flaw("not-connected", it.location)) for it in found]
    failures += (failure for it in listing for failure in flaws.failures(it))
    instructions = member(rt, state.options, "instructions")
    written = state.options.places.get("instructions") if isinstance(state.options, Object) else None
    is_alone = len(registry.servers) == 1 and not state.is_handed_out and not state.handlers
    has_site = any(site.method for file in project.files for site in file.derived(sites_in))
    return Server(
        name=str.__str__(state.name)
        if isinstance(state.name, str) and state.name
        else project.name or state.site.file.name,
        language="typescript",
        framework=state.framework.name,
        location=state.site.span,
        tools=tuple(it for it in found if isinstance(it, Tool)),
        resources=tuple(it for it in found if isinstance(it, Resource)),
        prompts=tuple(it for it in found if isinstance(it, Prompt)),
        instructions=text_fact(instructions),
        instructions_location=written.span if written and not is_nothing(instructions) else None,
        code=code,
        requirement=project.requirement([state.framework.package]),
        sources=tuple(file.path for file in project.files),
        problems=problems,
        failures=tuple(dict.fromkeys(failures)),
        transport=transport_of(code, [it for it in state.transports if it]),
        shipped=TypeScriptFiles(project.tree, project.files),
        sdk_uses=tuple(sdk_uses(adapters)),
        out_of_steps=rt.exhausted,
        surely_empty=state.is_started and is_alone and not (found or has_site or problems or rt.exhausted),
    )
