"""Hand-built facts, so that rules are tested apart from the front ends."""

from functools import cache

from conformance.checking import load_settings
from conformance.checking.engine import check_sources
from conformance.model import facts
from conformance.model.code import Call, Function, Passed, StoredCode, Summary, Unit
from conformance.model.spans import Span
from conformance.source.tree import Tree

AT = Span("server.py")
GOOD = "Look one record up by its exact key."
BROKEN = facts.Problem("syntax", "invalid syntax", Span("other.py"))
HANDLER = facts.Handler("adapter.handle", "handle", AT)
settings = cache(load_settings)


def tool(name="find_service", **fields):
    usual = {"description": GOOD, "arguments": (), "handler": HANDLER}
    return facts.Tool(name=name, location=AT, declaration=AT, **usual | fields)


def resource(uri="service://{name}", **fields):
    binding = facts.Binding(variables=("name",), parameters=("name",))
    usual = {"description": GOOD, "is_template": True, "binding": binding, "handler": HANDLER}
    return facts.Resource(name="service", uri=uri, location=AT, declaration=AT, **usual | fields)


def call(callee, *types, kind="external"):
    return (kind, callee, types)


def code(functions, *entries):
    """Keys are `unit.function`; a plain string among the calls names another of them."""
    units = {key.split(".")[0] for key in functions}
    lines = iter(range(1, 1000))

    def built(given):
        if isinstance(given, Call):
            return given
        kind, callee, types = ("project", given, ()) if isinstance(given, str) else given
        return Call(kind, callee, Span("server.py", next(lines)), tuple(Passed(type=each) for each in types))

    def unit(name):
        initialisers = tuple({f"{name}.init"} & functions.keys())
        return Unit(name=name, location=AT, adapter=name.startswith("adapter"), initialisers=initialisers)

    return StoredCode(
        {name: unit(name) for name in sorted(units)},
        {key: Function(name=key, unit=key.split(".")[0], location=AT) for key in functions},
        {key: Summary(tuple(map(built, calls))) for key, calls in functions.items()},
        entries,
    )


def server(**fields):
    declared = (facts.Dependency(name="fastmcp", location=AT),)
    usual = {
        "name": "catalogue",
        "language": "python",
        "tools": (tool(),),
        "resources": (resource(),),
        "prompts": (),
        "code": code({"adapter.handle": ["store.find"], "store.find": [call("builtins.open")]}),
        "requirement": facts.Requirement(expected="fastmcp", manifest=AT, declared=declared),
        "sources": ("server.py",),
    }
    return facts.Server(framework="fastmcp", location=AT, **usual | fields)


def check(*servers, stray=(), using=None, **options):
    reading = facts.Reading(servers, stray)
    return check_sources(Tree.of({}), using or settings("workshop", **options), reading=reading)
