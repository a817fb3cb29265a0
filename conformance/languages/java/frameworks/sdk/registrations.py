"""The official Java SDK: a specification pairs a Tool, Resource or Prompt record with its handler."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from conformance.languages.java.frameworks.framework import Declaration, Framework, Instructions, Sources
from conformance.languages.java.frameworks.sdk.handlers import enclosed, handler_for
from conformance.languages.java.frameworks.sdk.keys import undeclared_keys
from conformance.languages.java.frameworks.sdk.primitives import primitive, text_of
from conformance.languages.java.frameworks.sdk.records import (
    FEATURES,
    RECORDS,
    SCHEMA,
    SERVER,
    WRAPPERS,
    fields_of,
)
from conformance.languages.java.frameworks.sdk.sites import SERVERS
from conformance.languages.java.frameworks.sdk.startup import Registration, Startup
from conformance.languages.java.interpreter.state import STEPS, Exhausted
from conformance.languages.java.symbols.usage import nodes_near, uses_package
from conformance.model.facts import Tool
from conformance.model.subjects import label_of


def _started(sources: Sources) -> Startup:
    if Startup not in sources.worked_out:
        sources.worked_out[Startup] = Startup(sources)
    found: Startup = sources.worked_out[Startup]
    found.steps = STEPS  # reading its results has a budget of its own
    return found


def _declarations(sources: Sources) -> Iterator[Declaration]:
    """With several servers in the module, two of one name may never meet: neither is certain."""
    if not uses_package(sources.names.files, SERVER):
        return
    run = _started(sources)
    handlers = Counter(each.handler.site.node for each in run.registrations if each.handler)
    found: dict[object, Declaration] = {}
    for rank, each in enumerate(run.registrations):
        declared = _declare(run, each, shared=bool(each.handler and handlers[each.handler.site.node] > 1))
        made = declared.primitive
        # Two ways to one written name are one declaration, unless one server surely takes both.
        key = (type(made), label_of(made), made.location)
        first = found.setdefault(key, declared)
        if first is not declared and made.presence == "served" and isinstance(made.name, str):
            repeats = (
                first.primitive.presence == "served"
                and run.starts <= 1
                and each.entry is run.registrations[0].entry
            )
            found[rank if repeats else key] = declared
    uses = Counter((type(each.primitive), label_of(each.primitive)) for each in found.values())
    for declared in found.values():
        made = declared.primitive
        apart = run.starts > 1 and uses[type(made), label_of(made)] > 1
        yield replace(declared, primitive=replace(made, presence="conditional")) if apart else declared


def _declare(run: Startup, found: Registration, shared: bool) -> Declaration:
    fields = fields_of(found.record, found.kind)
    method, handler = enclosed(found.site, []), None
    try:
        declared = primitive(run, found.kind, fields, found.site)
        if found.handler:
            method, handler = handler_for(run, found.handler, (fields or {}).get("name"), shared)
    except (Exhausted, RecursionError):
        declared = primitive(run, found.kind, None, found.site)
    declared = replace(declared, handler=handler, presence="served" if found.certain else "conditional")
    if handler and isinstance(declared, Tool):
        declared = replace(declared, mismatches=tuple(undeclared_keys(declared, method)))
    return Declaration(declared, method.owner, method)


def _instructions(sources: Sources, server: str) -> Instructions | None:
    """Unknown unless every builder of the module is given the same text."""
    called = any(node.text_of("name") == "instructions" for node in nodes_near(sources.files, "instructions"))
    if server or not called or not (given := (run := _started(sources)).instructions):
        return None
    first = given[0][0]
    try:
        texts = {text_of(run, value) for _, value, _ in given}
    except Exhausted:
        texts = set()
    sure = len(texts) == 1 and len(given) >= run.starts and all(certain for _, _, certain in given)
    return Instructions(texts.pop() or None if sure else first.unknown, first.span)


SDK = Framework(
    name="java-sdk",
    expected="io.modelcontextprotocol.sdk:mcp",
    artifacts=re.compile(
        r"io\.modelcontextprotocol\.sdk:mcp(?!-bom|-test)[\w-]*"
        r"|org\.springframework\.ai:(?:spring-ai-(?:starter-)?mcp|mcp-spring)[\w-]*"
        r"|io\.micronaut\.mcp:micronaut-mcp-server-java-sdk"
    ),
    packages={
        "io.modelcontextprotocol.spec": frozenset({"McpSchema"}),
        SCHEMA: RECORDS | {"Role"},
        SERVER: frozenset({*FEATURES, *SERVERS}),
        **{f"{SERVER}.{features}": frozenset(WRAPPERS) for features in FEATURES},
    },
    constants={},
    declarations=_declarations,
    instructions=_instructions,
)
