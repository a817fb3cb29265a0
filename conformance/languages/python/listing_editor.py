"""Edits the annotations and schemas that a Python tool declares."""

import ast
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from conformance.edit.editor import DoesNotFit
from conformance.languages.python.manifests import Manifest
from conformance.languages.python.startup.sdk import Sdk
from conformance.languages.python.syntax.index import index_of
from conformance.languages.python.syntax.parsing import span_of
from conformance.model.facts import Data, Dependency, Failure, Server, Tool, Unknown
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

if TYPE_CHECKING:
    from conformance.languages.python.editor import PythonEditor

_TAKE_ANNOTATIONS = ("fastmcp", "mcp", "mcp-lowlevel")
_INPUT_KEYWORDS = ("inputSchema", "input_schema", "parameters")
_OUTPUT_KEYWORDS = ("outputSchema", "output_schema")
_OUTPUT_KEYWORD = {"fastmcp": "output_schema", "mcp-lowlevel": "outputSchema"}
# The keyword, and its value, that keeps a framework from making a schema of the result type.
_NO_OUTPUT = {"fastmcp": ("output_schema", "None"), "mcp": ("structured_output", "False")}
_DECORATOR = {"fastmcp": "fastmcp.FastMCP.tool", "mcp": "mcp.server.fastmcp.FastMCP.tool"}


@lru_cache(maxsize=16)
def _sdk(declared: tuple[Dependency, ...]) -> Sdk:
    return Sdk(Manifest(dependencies=list(declared)))


class PythonListing:
    def __init__(
        self, editor: "PythonEditor", file: SourceFile, tool: Tool, server: Server, *, harmless: bool
    ) -> None:
        if tool.options is None:
            raise DoesNotFit
        self._editor = editor
        self._file = file
        self._options = tool.options
        self._framework = server.framework
        self._declared = server.requirement.declared
        self._harmless = harmless

    def write_annotations(self, values: Data) -> Edit:
        if self._framework not in _TAKE_ANNOTATIONS:
            raise DoesNotFit
        return self._set("annotations", repr(values) if values else None)

    def set_output_schema(self, schema: Data | None) -> Edit:
        if schema is None or self._framework not in _OUTPUT_KEYWORD:
            raise DoesNotFit
        keyword = self._written(_OUTPUT_KEYWORDS) or _OUTPUT_KEYWORD[self._framework]
        return self._set(keyword, repr(schema))

    def remove_output_schema(self) -> Edit:
        if self._framework in _NO_OUTPUT:
            return self._set(*_NO_OUTPUT[self._framework])
        return self._editor.set_attribute(self._options, self._written(_OUTPUT_KEYWORDS), None)

    def input_schema(self) -> tuple[Span, Any]:
        place = dict(self._editor.attributes(self._options)).get(self._written(_INPUT_KEYWORDS))
        index = self._file.derived(index_of)
        found = (
            [node.value for _, node in index.starting(place) if isinstance(node, ast.keyword)]
            if place
            else []
        )
        if not found:
            raise DoesNotFit
        written = self._constant(found[0].id) if isinstance(found[0], ast.Name) else found[0]
        try:
            return span_of(self._file, written), ast.literal_eval(written)
        except (ValueError, TypeError):
            raise DoesNotFit from None

    def extend_property(self, argument: str, fragment: Data) -> list[Edit]:
        return []

    def schema_literal(self, schema: Any) -> str:
        return repr(schema)

    def _set(self, keyword: str, code: str | None) -> Edit:
        """An older SDK refuses the keyword. A harmless change must suit every release that is admitted."""
        if self._framework in _DECORATOR and code and not self._written((keyword,)):
            declared = () if isinstance(self._declared, Unknown) else self._declared
            fault = _sdk(declared).keyword(_DECORATOR[self._framework], keyword, self._options)
            if isinstance(fault, Failure) or (fault and self._harmless):
                raise DoesNotFit
        return self._editor.set_attribute(self._options, keyword, code)

    def _constant(self, name: str) -> ast.expr:
        """The value of a variable that this tool alone uses."""
        index, mentions = self._file.derived(index_of), self._editor.mentions(name)
        for mention in mentions if len(mentions) == 2 else ():
            for parent, node in index.starting(mention):
                is_assigned = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
                if is_assigned and isinstance(parent, ast.Assign | ast.AnnAssign) and parent.value:
                    return parent.value
        raise DoesNotFit

    def _written(self, keywords: tuple[str, ...]) -> str:
        return next((key for key, _ in self._editor.given(self._options) if key and key in keywords), "")
