"""Certain faults in how a primitive is answered. Whatever cannot be followed leaves no flaw."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from conformance.languages.python.frameworks.lowlevel import LOW_LEVEL
from conformance.languages.python.frameworks.registry import Reader
from conformance.languages.python.listing.flaws.bodies import body_of
from conformance.languages.python.listing.flaws.results import result_flaws
from conformance.languages.python.listing.flaws.signatures import parameter_flaws
from conformance.languages.python.listing.flaws.stubs import answering, stub_of
from conformance.languages.python.listing.merging import Listed
from conformance.languages.python.syntax.spelling import spelling
from conformance.model.facts import Primitive

_INTERCEPTORS = {"on_call_tool", "call_tool", "_call_tool", "_mcp_call_tool", "_call_tool_mcp"}


def with_flaws(reader: Reader, listing: list[Listed], found: list[Primitive]) -> Iterator[Primitive]:
    @cache
    def may_be_intercepted() -> bool:
        """A middleware or a subclass may answer in the place of a handler that is only a signature."""
        return any(
            _INTERCEPTORS & spelling(it.file).definitions for it in reader.interpreter.modules.values()
        )

    for item, primitive in zip(listing, found, strict=True):
        if item.flaw or not primitive.listed or item.public is None:
            yield replace(primitive, unserved=item.flaw)
        elif item.owner.framework is LOW_LEVEL:
            from conformance.languages.python.listing.flaws.low_level import low_level_flaws

            yield low_level_flaws(reader, item, primitive)
        elif item.component.values.get("fn") is not item.spec.handler:  # replaced afterwards
            yield replace(primitive, may_be_answered_for=True)
        else:
            body = body_of(reader.interpreter, item.spec.handler)
            handler = answering(body)
            stub = stub_of(written) if (written := handler or body) else None
            results = result_flaws(body, handler, item, primitive) if body and not stub else ()
            yield replace(
                primitive,
                stub=None if stub and may_be_intercepted() else stub,
                may_be_answered_for=handler is None or may_be_intercepted(),
                mismatches=(*parameter_flaws(reader, item, primitive), *results),
            )
