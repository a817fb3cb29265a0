"""Values that are written out, perhaps under the names of constants."""

import re
from collections.abc import Iterator

from conformance.languages.typescript.flow.names import Names
from conformance.languages.typescript.flow.referents import Frame, Live, Referent, Written
from conformance.languages.typescript.flow.scopes import NAMES, Binding, bare, key_of, part
from conformance.languages.typescript.interpreter.values import Place
from conformance.languages.typescript.syntax.parsing import Node, children, string_value, text_of, unescaped
from conformance.model.composing import text_of as text_in
from conformance.model.origins import Constant, Items, Origin
from conformance.source.files import SourceFile

_WORDS = {"true": True, "false": False, "null": None, "undefined": None}
_MAX_DEPTH = 8
_MAX_ITEMS = 60
_MAX_LENGTH = 20_000


def literal(node: Node) -> Constant | None:
    if node.type == "string":
        return Constant(string_value(node))
    if node.type == "number":
        return Constant(int(text_of(node))) if re.fullmatch(r"\d{1,15}", text_of(node)) else None
    return Constant(_WORDS[node.type]) if node.type in _WORDS else None


def pieces(template: Node) -> Iterator[Constant | Node]:
    for each in children(template):
        yield from (
            children(each) if each.type == "template_substitution" else [Constant(unescaped(text_of(each)))]
        )


def spelled(referent: Referent) -> tuple[str, Place] | None:
    """The text of a string, and where it is written."""
    if isinstance(referent, Written) and referent.node.type == "string":
        return key_of(referent.node), Place(referent.frame.file, referent.node)
    if isinstance(referent, Live) and isinstance(referent.value, str):
        return str(referent.value), referent.value.place  # type: ignore[attr-defined]
    return None


def defined(names: Names, binding: Binding, frame: Frame) -> tuple[Binding | Node, Frame]:
    """An imported name's own declaration."""
    if binding.kind == "import" and binding.path:
        source = names.resolve(frame.file, key_of(part(binding.node, "source")))
        if isinstance(source, SourceFile) and (found := names.exported(source, binding.path[0])):
            return found
    return binding, names.home(binding, frame)


def constant(names: Names, what: Binding | Node | None, frame: Frame, depth: int = 0) -> Origin | None:
    if what is None or depth > _MAX_DEPTH:
        return None
    if isinstance(what, Binding):
        what, frame = defined(names, what, frame)
    if isinstance(what, Binding):
        is_fixed = what.kind in ("const", "let") and not what.path and not frame.scopes.reassignments(what)
        return constant(names, part(what.node, "value"), frame, depth + 1) if is_fixed else None
    node = bare(what)
    if node.type in NAMES:
        return constant(names, frame.scopes.binding(node), frame, depth + 1)
    if node.type == "array" and 0 < node.named_child_count <= _MAX_ITEMS:
        held = [constant(names, it, frame, _MAX_DEPTH) for it in children(node)]
        return Items(tuple(filter(None, held))) if all(isinstance(it, Constant) for it in held) else None
    if node.type == "template_string" or text_of(part(node, "operator")) == "+":
        parts = pieces(node) if node.type == "template_string" else children(node)
        values = (it if isinstance(it, Constant) else constant(names, it, frame, depth + 2) for it in parts)
        texts = [text_in(it) if it else None for it in values]
        text = "".join(filter(None, texts))
        return Constant(text) if None not in texts and len(text) < _MAX_LENGTH else None
    return literal(node)
