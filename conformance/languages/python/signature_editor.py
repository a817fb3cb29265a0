"""Edits the signature of a Python handler."""

import ast
import keyword
import re
from typing import TYPE_CHECKING

from conformance.edit.editor import DoesNotFit, between, fresh_name, margin_of
from conformance.edit.handlers import Holds, Parameter
from conformance.languages.python.syntax.index import Definition
from conformance.languages.python.syntax.parsing import name_span, span_of
from conformance.model.facts import Data
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

if TYPE_CHECKING:
    from conformance.languages.python.editor import PythonEditor

_HOLDS: dict[str, Holds] = {"str": "text", "int": "number", "float": "number"}
_OPENING = re.compile(r"\s*\(")


class PythonSignature:
    def __init__(self, editor: "PythonEditor", file: SourceFile, function: Definition, extent: Span) -> None:
        self._editor = editor
        self._file = file
        self._function = function
        self._handler = name_span(file, function)
        self.extent = extent
        given = function.args
        positional = [*given.posonlyargs, *given.args]
        self._defaults: dict[ast.arg, ast.expr | None] = dict.fromkeys(positional)
        self._defaults.update(zip(reversed(positional), reversed(given.defaults), strict=False))
        self._defaults.update(zip(given.kwonlyargs, given.kw_defaults, strict=True))

    @property
    def parameters(self) -> list[Parameter]:
        return [
            Parameter(each.arg, span_of(self._file, each), _holds(each.annotation, default))
            for each, default in self._defaults.items()
        ]

    @property
    def is_asynchronous(self) -> bool:
        return isinstance(self._function, ast.AsyncFunctionDef)

    def make_asynchronous(self) -> list[Edit]:
        """Another decorator may expect a plain function."""
        yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(self._function))
        if yields or len(self._function.decorator_list) > 1:
            raise DoesNotFit
        start = self._file.offsets(span_of(self._file, self._function))[0]
        return [Edit(self._file.span(start, start + len("def")), "async def")]

    def decorate(self, decorator: str) -> Edit:
        place = span_of(self._file, self._function).start
        return Edit(place, f"{decorator}\n{margin_of(self._file, place)}")

    def add(self, name: str, declared_type: str, default: str, description: str) -> list[Edit]:
        given = self._function.args
        if given.posonlyargs or given.vararg or given.kwarg or (given.kwonlyargs and name.count("*") == 1):
            raise DoesNotFit
        imports: list[Edit] = []
        if description:
            declared_type, imports = self._with_field(
                declared_type or "object", f"description={description!r}"
            )
        written = f"{name}: {declared_type}" if declared_type else name
        written += f" = {default}" if default else ""
        optional = [each for each in given.args if self._defaults[each]]
        if optional and not default and not name.startswith("*"):
            return [*imports, Edit(span_of(self._file, optional[0]).start, f"{written}, ")]
        if self._defaults:
            return [*imports, Edit(self._whole([*self._defaults][-1]).end, f", {written}")]
        opening = _OPENING.match(self._file.text, self._file.offsets(self._handler)[1])
        if opening is None:  # it has type parameters
            raise DoesNotFit
        return [*imports, Edit(self._file.span(opening.end(), opening.end()), written)]

    def remove(self, name: str) -> list[Edit]:
        parameter, given = self._named(name), self._function.args
        if [parameter] in (given.kwonlyargs, given.posonlyargs):  # a lone * or / would be left
            raise DoesNotFit
        return [
            self._editor.without_item(self._whole(parameter)),
            self._editor.prepend_statement(self._handler, f"{name} = None"),
        ]

    def rename(self, name: str, public: str, description: str = "") -> list[Edit]:
        if not public.isidentifier() or keyword.iskeyword(public):
            return self._annotate(name, f"validation_alias={public!r}", description)
        if self._editor.mentions(public) or any(each.arg == public for each in self._defaults):
            raise DoesNotFit
        start = self._file.offsets(span_of(self._file, self._named(name)))[0]
        return [
            Edit(self._file.span(start, start + len(name)), public),
            self._editor.prepend_statement(self._handler, f"{name} = {public}"),
        ]

    def retype(self, name: str, declared_type: str) -> list[Edit]:
        parameter = self._named(name)
        if parameter.annotation is None:
            return [Edit(span_of(self._file, parameter).end, f": {declared_type}")]
        return [Edit(span_of(self._file, _parts(parameter.annotation)[0]), declared_type)]

    def extend_schema(self, name: str, fragment: Data, description: str = "") -> list[Edit]:
        return self._annotate(name, f"json_schema_extra={fragment!r}", description)

    def _annotate(self, name: str, option: str, description: str) -> list[Edit]:
        parameter = self._named(name)
        written = self._file.excerpt(self._whole(parameter))
        if parameter.annotation is None or re.search("alias|json_schema_extra", written):
            raise DoesNotFit
        # FastMCP takes the text of `Annotated[str, "text"]` for a description only while it stands alone.
        if description and "description=" not in written:
            option += f", description={description!r}"
        place = span_of(self._file, parameter.annotation)
        annotated, imports = self._with_field(self._file.excerpt(place), option)
        return [*imports, Edit(place, annotated)]

    def _with_field(self, declared_type: str, option: str) -> tuple[str, list[Edit]]:
        fresh = fresh_name(self._file)
        imports = [
            *self._editor.add_import(f"from typing import Annotated as {fresh}_Annotated"),
            *self._editor.add_import(f"from pydantic import Field as {fresh}_Field"),
        ]
        return f"{fresh}_Annotated[{declared_type}, {fresh}_Field({option})]", imports

    def _named(self, name: str) -> ast.arg:
        return next(each for each in self._defaults if each.arg == name)

    def _whole(self, parameter: ast.arg) -> Span:
        """With its default."""
        span, default = span_of(self._file, parameter), self._defaults[parameter]
        if default is None:
            return span
        value = span_of(self._file, default)
        if "(" in self._file.excerpt(between(span.end, value.start)):  # no node covers the closing one
            raise DoesNotFit
        return between(span, value)


def _parts(annotation: ast.expr) -> list[ast.expr]:
    """The type, then what `Annotated` adds to it."""
    match annotation:
        case ast.Subscript(
            value=ast.Name(id="Annotated") | ast.Attribute(attr="Annotated"),
            slice=ast.Tuple(elts=[_, *_] as parts),
        ):
            return parts
    return [annotation]


def _holds(annotation: ast.expr | None, default: ast.expr | None) -> Holds:
    if annotation is None:
        return "other"
    declared, *added = _parts(annotation)
    holds = _HOLDS.get(ast.unparse(declared), "other")
    narrowed = not all(map(_only_describes, [*added, default] if default else added))
    return "other" if holds == "text" and narrowed else holds


def _only_describes(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value=value):
            return isinstance(value, str)
        case ast.Call(func=ast.Name(id="Field") | ast.Attribute(attr="Field"), keywords=keywords):
            return {each.arg for each in keywords} <= {"description", "title", "examples"}
    return False
