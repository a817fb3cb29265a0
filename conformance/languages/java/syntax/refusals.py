"""Finds what no release of javac parses, in a file that the grammar accepts."""

from collections.abc import Callable, Iterator

from conformance.languages.java.syntax.parsing import Node, parse
from conformance.languages.java.syntax.tokens import Refusal, refused_token
from conformance.model.facts import Problem
from conformance.source.files import SourceFile

_Found = Iterator[tuple[Node, str]]

# Without `this`, `super` and `default`, which the grammar takes for names in valid code too.
_KEYWORDS = frozenset(
    """abstract assert boolean break byte case catch char class const continue do double else enum extends
    false final finally float for goto if implements import instanceof int interface long native new null
    package private protected public return short static strictfp switch synchronized throw throws transient
    true try void volatile while""".split()  # noqa: SIM905
)
_TYPES = tuple(f"{it}_declaration" for it in ("class", "interface", "enum", "record", "annotation_type"))
_MEMBERS = ("method_declaration", "local_variable_declaration")
_HEADERS = ("package_declaration", "import_declaration", "module_declaration")
_STATEMENT_EXPRESSIONS = (
    "assignment_expression",
    "update_expression",
    "method_invocation",
    "object_creation_expression",
    "switch_expression",
    "template_expression",
)
_BASES = {
    f"{name}_integer_literal": base
    for name, base in (("decimal", 10), ("hex", 16), ("octal", 8), ("binary", 2))
}
_FIRST_WITH_COMPACT_FILES = 21  # as a preview


def syntax_problem(file: SourceFile) -> Problem | None:
    """The parser's own problem, or else the first thing that javac would refuse."""
    syntax = file.derived(parse)
    if syntax.problem:
        return syntax.problem
    refusals = (Refusal(node.start, node.end, detail) for node, detail in _refused_nodes(syntax.root))
    refusal = refused_token(file.text) or min(refusals, default=None)
    return _problem(file, refusal) if refusal else None


def release_problem(file: SourceFile, release: int) -> Problem | None:
    """What only this release refuses, in a file with no other problem."""
    members = file.derived(parse).root.of_kind(*_MEMBERS) if release < _FIRST_WITH_COMPACT_FILES else []
    detail = f"a member outside any class, which Java {release} does not allow"
    return _problem(file, Refusal(members[0].start, members[0].end, detail)) if members else None


def _problem(file: SourceFile, refusal: Refusal) -> Problem:
    first_line = file.text[refusal.start : refusal.end].partition("\n")[0]
    return Problem("syntax", refusal.detail, file.span(refusal.start, refusal.start + len(first_line)))


def _refused_nodes(root: Node) -> _Found:
    yield from _top_level(root)
    pending = [root]
    for parent in pending:
        for node in parent.children:
            if check := _CHECKS.get(node.kind):
                yield from check(node, parent)
            if node.children:
                pending.append(node)


def _top_level(root: Node) -> _Found:
    is_past_imports = False
    for node in root.children:
        if node.kind == "package_declaration" and node is not root.children[0]:
            yield node, "a package declaration that does not come first"
        elif node.kind == "import_declaration" and is_past_imports:
            yield node, "an import after a declaration"
        elif node.kind not in (*_HEADERS, *_TYPES, *_MEMBERS):
            yield node, "a statement outside any class"
        is_past_imports |= node.kind not in _HEADERS
    # Only a compact source file has such members: it has a `main`, and no package.
    if members := root.of_kind(*_MEMBERS):
        has_main = any(it.text_of("name") == "main" for it in members)
        if root.of_kind("package_declaration") or not has_main:
            yield members[0], "a member outside any class"


def _header(node: Node, parent: Node) -> _Found:
    if parent.kind != "program":
        yield node, f"'{node.kind.partition('_')[0]}' inside a class"


def _name(node: Node, parent: Node) -> _Found:
    if node.text in _KEYWORDS:
        yield node, f"unexpected '{node.text}'"


def _statement(node: Node, parent: Node) -> _Found:
    # After the arrow of a switch, it may be the switch's value.
    if parent.kind != "switch_rule" and node.children[0].kind not in _STATEMENT_EXPRESSIONS:
        yield node, "an expression that is not a statement"


def _local(node: Node, parent: Node) -> _Found:
    if node.role in ("body", "consequence", "alternative") or parent.kind == "labeled_statement":
        yield node, "a declaration that needs braces round it"
    if parent.kind != "program":
        for word in _modifier_words(node):
            if word.kind != "final":
                yield word, f"'{word.kind}' on a local variable"


def _modifier_words(declaration: Node) -> list[Node]:
    written = (it for modifiers in declaration.of_kind("modifiers") for it in modifiers.children)
    return [it for it in written if not it.kind.endswith("annotation")]


def _modifiers(node: Node, parent: Node) -> _Found:
    seen = set()
    for word in _modifier_words(parent):
        if word.kind in seen:
            yield word, f"'{word.kind}' twice"
        seen.add(word.kind)


def _class(node: Node, parent: Node) -> _Found:
    body = node.inside("body")
    for member in (
        *body,
        *(it for rest in body if rest.kind == "enum_body_declarations" for it in rest.children),
    ):
        if member.kind.endswith("constructor_declaration") and member.text_of("name") != node.text_of("name"):
            yield member, "a method with no return type"
        elif member.kind == "compact_constructor_declaration" and node.kind != "record_declaration":
            yield member, "a constructor with no parameter list"
        elif (
            member.kind == "field_declaration"
            and node.kind == "record_declaration"
            and all(it.kind != "static" for it in _modifier_words(member))
        ):
            yield member, "a field of a record that is not static"


def _constant(node: Node, parent: Node) -> _Found:
    for variable in node.of_kind("variable_declarator"):
        if variable.get("value") is None:
            yield variable, "a field of an interface with no value"


def _parameters(node: Node, parent: Node) -> _Found:
    for parameter in node.children[:-1]:
        if parameter.kind == "spread_parameter":
            yield parameter, "a '...' parameter that is not the last"


def _void(node: Node, parent: Node) -> _Found:
    if parent.kind in ("field_declaration", "local_variable_declaration", "formal_parameter", "array_type"):
        yield node, "unexpected 'void'"


def _generic_type(node: Node, parent: Node) -> _Found:
    is_diamond = any(not it.children for it in node.of_kind("type_arguments"))
    if is_diamond and parent.kind not in ("object_creation_expression", "annotated_type"):
        yield node, "'<>' without 'new'"


def _integer(node: Node, parent: Node) -> _Found:
    digits, base = node.text.replace("_", "").lower(), _BASES[node.kind]
    if not digits.isalnum():  # it holds a Unicode escape
        return
    bits = 64 if digits.endswith("l") else 32
    is_negated = parent.kind == "unary_expression" and parent.text_of("operator") == "-"
    limit = 2 ** (bits - 1) + is_negated if base == 10 else 2**bits
    digits = digits.removesuffix("l")
    if digits.startswith("0o") or (base == 10 and digits[0] == "0" and len(digits) > 1):
        yield node, "a malformed octal number"
    elif (base == 10 and len(digits) > 20) or int(digits, base) >= limit:
        yield node, f"a number too large for {'a long' if bits == 64 else 'an int'}"


_CHECKS: dict[str, Callable[[Node, Node], _Found]] = {
    **dict.fromkeys(_HEADERS, _header),
    **dict.fromkeys(("identifier", "type_identifier"), _name),
    **dict.fromkeys(("class_declaration", "enum_declaration", "record_declaration"), _class),
    **dict.fromkeys(_BASES, _integer),
    "expression_statement": _statement,
    "local_variable_declaration": _local,
    "modifiers": _modifiers,
    "constant_declaration": _constant,
    "formal_parameters": _parameters,
    "void_type": _void,
    "generic_type": _generic_type,
}
