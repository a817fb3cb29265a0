"""The fixes, as they are written in Python and its manifests."""

import ast
import json
import re
import warnings

from conformance.edit.editor import DoesNotFit
from conformance.edit.mending import spelled
from conformance.languages.python.editor import PythonEditor
from conformance.languages.python.syntax.docstrings import split_docstring
from conformance.languages.python.syntax.index import Definition, index_of
from conformance.languages.python.syntax.parsing import span_of
from conformance.languages.python.syntax.walking import walk
from conformance.model.facts import Argument, Dependency
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

_ESCAPE = r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|x[0-9a-fA-F]{2}|[0-7]{1,3}|N\{[\w -]+\}|[\\abfnrtv])"
_ANNOTATED = ("typing.Annotated", "typing_extensions.Annotated")
_FIELD = ("pydantic.Field", "pydantic.fields.Field")


class PythonMender:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._editor = PythonEditor(file)

    def literal(self, text: str) -> str:
        return repr(text) if '"' in text and "'" not in text else json.dumps(text, ensure_ascii=False)

    def documented(self, handler: Span, parameter: str) -> str:
        docstring = ast.get_docstring(self._editor.function(handler)) or ""
        if parameter not in docstring:  # the parser is slow to import
            return ""
        _, entries = split_docstring(docstring, any_section_ends_prose=True)
        return " ".join(entries.get(parameter, "").split())

    def describe(self, handler: Span, argument: Argument, text: str) -> list[Edit]:
        function = self._editor.function(handler)
        annotation, default = _declared(function, argument.parameter)
        literal, added = self.literal(text), list[ast.expr]()
        match annotation:
            case ast.Subscript(value=head, slice=ast.Tuple(elts=[_, *added])) if (
                self._meaning(head, handler) in _ANNOTATED
            ):
                pass
            case _:
                added = []
        for node in (default, *reversed(added)):
            if isinstance(node, ast.Call) and self._meaning(node.func, handler) in _FIELD:
                return [self._keyword(node, "description", literal)]
        # Older SDKs do not resolve a string inside `Annotated`, and look up a postponed annotation
        # in the module of a decorator's wrapper, which lacks our imports.
        is_postponed = "__future__.annotations" in self._imported(handler).values()
        if isinstance(annotation, ast.Constant) or (is_postponed and len(function.decorator_list) > 1):
            raise DoesNotFit
        field, imports = self._name_for(_FIELD, handler)
        described = f"{field}(description={literal})"
        if added:
            return [*imports, Edit(span_of(self._file, added[-1]).end, f", {described}")]
        annotated, first = self._name_for(_ANNOTATED, handler)
        place = span_of(self._file, annotation)
        return [*first, *imports, Edit(place, f"{annotated}[{self._file.excerpt(place)}, {described}]")]

    def to_standard_error(self, call: Span) -> list[Edit]:
        index = self._file.derived(index_of)
        for _, node in index.starting(call):
            match node:
                case ast.Call(func=ast.Name(id="print")) if not index.bindings["print"]:
                    target = next((it.value for it in node.keywords if it.arg == "file"), None)
                    if target is None or self._meaning(target, call) == "sys.stdout":
                        return [*self._import_sys(call), self._keyword(node, "file", "sys.stderr")]
        raise DoesNotFit

    def characters(self, span: Span) -> list[tuple[str, Span]]:
        return spelled(self._file, span, _ESCAPE, _unescaped)

    def keep_below(self, dependency: Dependency, release: str) -> Edit:
        if self._file.name.endswith("METADATA"):  # a build writes it
            raise DoesNotFit
        bound = "<" + re.sub(r"(?:\.0)*(?:[a-z].*)?$", "", release, count=1)
        name = "[-_.]+".join(map(re.escape, dependency.name.split("-")))
        start, end = self._file.offsets(dependency.location)
        named = re.compile(rf"(?i)(?<![\w.-]){name}(?![\w.-])(?: *\[[^\]]*\])?")
        if not (found := named.search(self._file.text, start, end)):
            raise DoesNotFit
        declared = dependency.version.partition(";")[0].strip(" ()")
        if not declared and "*" in self._file.text[found.end() : end]:  # Poetry's and Pipenv's "any"
            declared = "*"
        at = self._file.text.find(declared, found.end(), end)
        if at < 0:
            raise DoesNotFit
        kept = [it for it in declared.split(",") if it.strip() not in ("", "*") and "<" not in it]
        return Edit(self._file.span(at, at + len(declared)), ",".join([*kept, bound]))

    def _keyword(self, call: ast.Call, key: str, code: str) -> Edit:
        keys = [it.arg for it in call.keywords]
        if None in keys:
            raise DoesNotFit
        return self._editor.set_attribute(span_of(self._file, call), key, code)

    def _imports(self, user: Span) -> list[ast.Import | ast.ImportFrom]:
        """Those that have certainly run before the code at `user`."""
        body = self._editor.module.body
        return [it for it in body if isinstance(it, ast.Import | ast.ImportFrom) and it.lineno < user.line]

    def _imported(self, user: Span) -> dict[str, str]:
        """The dotted name behind each imported one that nothing else in the file binds."""
        bindings, names = self._file.derived(index_of).bindings, {}
        for statement in self._imports(user):
            is_from = isinstance(statement, ast.ImportFrom)
            prefix = (
                f"{'.' * statement.level}{statement.module}." if isinstance(statement, ast.ImportFrom) else ""
            )
            for alias in statement.names:
                name = alias.asname or alias.name
                if bindings[name] == bool(is_from or alias.asname):
                    names[name] = prefix + alias.name
        return names

    def _meaning(self, node: ast.expr, user: Span) -> str:
        first, dot, rest = ast.unparse(node).partition(".")
        return self._imported(user).get(first, "") + dot + rest

    def _name_for(self, dotted: tuple[str, ...], user: Span) -> tuple[str, list[Edit]]:
        """What the code at `user` can call one of these, and the import that it needs for that."""
        for name, meaning in self._imported(user).items():
            if meaning in dotted:
                return name, []
        module, _, own = dotted[0].rpartition(".")
        index = self._file.derived(index_of)
        for name in (own, module.title() + own):
            if not index.bindings[name] and not index.named.get(name):
                statement = f"from {module} import {own}" + ("" if name == own else f" as {name}")
                return name, [self._add_import(statement, user, is_standard=module == "typing")]
        raise DoesNotFit

    def _import_sys(self, user: Span) -> list[Edit]:
        index = self._file.derived(index_of)
        if index.bindings["sys"]:
            raise DoesNotFit
        local = [span_of(self._file, it) for it in index.named.get("sys", ()) if isinstance(it, ast.alias)]
        for scope in walk(self._editor.module) if local else ():
            if isinstance(scope, Definition) and (extent := span_of(self._file, scope)).contains(user):
                # An import anywhere in a function makes the name local to all of it.
                earlier = [it for it in scope.body if isinstance(it, ast.Import) and it.lineno < user.line]
                if any(alias.name == "sys" for it in earlier for alias in it.names):
                    return []
                if any(map(extent.contains, local)):
                    raise DoesNotFit
        is_there = self._imported(user).get("sys") == "sys"
        return [] if is_there else [self._add_import("import sys", user, is_standard=True)]

    def _add_import(self, statement: str, user: Span, *, is_standard: bool) -> Edit:
        """The standard library's goes above the file's first imports, and any other below them."""
        module = self._editor.module
        body = [
            it
            for it in module.body[ast.get_docstring(module) is not None :]
            if not (isinstance(it, ast.ImportFrom) and it.module == "__future__")
        ]
        imports, line = self._imports(user), self._editor.extent(body[0]).line
        for each in () if is_standard else body:
            if each not in imports:
                break
            line = span_of(self._file, each).end_line + 1
        return Edit(Span(user.path, line, 1, line, 1), f"{statement}\n")


def _declared(function: Definition, parameter: str) -> tuple[ast.expr, ast.expr | None]:
    """The annotation and the default. To give a type where there is none would change the schema."""
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults, *given.kw_defaults]
    for each, default in zip([*positional, *given.kwonlyargs], defaults, strict=True):
        if each.arg == parameter and each.annotation:
            return each.annotation, default
    raise DoesNotFit


def _unescaped(escape: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return escape.encode().decode("unicode_escape")
    except UnicodeError:  # in a raw string or a comment
        return "?"
