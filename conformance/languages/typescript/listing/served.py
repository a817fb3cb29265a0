"""The schemas of a declaration, as its framework serves them."""

from collections.abc import Callable
from typing import Literal

from conformance.languages.typescript import schemas
from conformance.languages.typescript.interpreter.values import UNDEFINED, Object, Runtime
from conformance.languages.typescript.listing.merging import Listed
from conformance.languages.typescript.schemas import Dialect, ServedSchema, Trap
from conformance.languages.typescript.schemas.nodes import release_of

Use = Literal["input", "output", "prompt"]
_REFUSES_OTHER_OBJECTS = (1, 28)


class Schemas:
    def __init__(self, rt: Runtime, version_of: Callable[[str], str | None]) -> None:
        self.rt, self.version_of = rt, version_of
        self._served: dict[tuple[Listed, Use], ServedSchema] = {}

    def of(self, item: Listed, use: Use) -> ServedSchema:
        if (item, use) not in self._served:
            self._served[item, use] = self._serve(item, use)
        return self._served[item, use]

    def _serve(self, item: Listed, use: Use) -> ServedSchema:
        declaration, framework = item.declaration, item.owner.framework
        key = "outputSchema" if use == "output" else "inputSchema"
        value, place = declaration.get(key), declaration.fields.places.get(key, declaration.site)
        version = self.version_of(framework.package)
        dialect = Dialect("plain" if declaration.is_listed else framework.dialect, version, use)
        is_json = type(value) is Object and isinstance(value.properties.get("type"), str)
        if declaration.is_positional and use == "input" and (schemas.is_schema(value) or is_json):
            # `tool()` takes only a raw shape. Older releases take any other object for annotations.
            throws = (release_of(version) or (1, 0)) >= _REFUSES_OTHER_OBJECTS
            nothing = schemas.served(self.rt, UNDEFINED, dialect, place)
            trap = Trap("json-schema" if throws else "no-arguments", place.span)
            return ServedSchema(nothing.schema, nothing.arguments, trap)
        return schemas.served(self.rt, value, dialect, place)
