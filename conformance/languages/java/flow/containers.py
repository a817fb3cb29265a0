"""The JDK's ways to build a text or a collection, which a table of carriers cannot express."""

import re
from collections.abc import Iterator, Sequence

from conformance.languages.java.flow.frame import Frame
from conformance.languages.java.flow.operators import change
from conformance.languages.java.flow.values import NUMBERS, Value
from conformance.languages.java.symbols.members import STRING
from conformance.languages.java.symbols.names import Type
from conformance.model.code import Call, Store
from conformance.model.composing import (
    either,
    elements_of,
    items,
    joined,
    merged,
    part_of,
    text_of,
    with_entry,
)
from conformance.model.origins import EACH, LEFT_IN, UNTRACED, Constant, Field, Origin, Result

_BUILDERS = ("java.lang.StringBuilder", "java.lang.StringBuffer")
_COLLECTION = re.compile(r"java\.util\.(?:concurrent\.)?\w*(?:List|Set|Map|Queue|Deque|Collection|Vector)")
LISTINGS = {"java.util.List.of", "java.util.Set.of", "java.util.Arrays.asList"} | {
    f"java.util.Collections.{name}" for name in ("singleton", "singletonList")
}
_ADDERS = frozenset({"add", "addFirst", "addLast", "offer", "push", "set"})
_CONVERSION = re.compile(r"%(?:(\d{1,4})\$)?([-#+ 0,(<]*+)\d*+(?:\.\d+)?([tT]?[a-zA-Z%])")
_MESSAGE_FIELD = re.compile(r"\{(\d{1,4})(?:,[^{}]*)?\}|'([^']*)'")


def new_container(built: Type, given: Sequence[Value]) -> Origin | None:
    """What a new string builder or collection holds. None for any other class."""
    content = [each.origin for each in given[:1] if each.type.name not in NUMBERS]
    if built.name in _BUILDERS:
        return joined(content)
    if _COLLECTION.fullmatch(built.name):
        return content[0] if content else items(())
    return None


def left_in_builders(frame: Frame, call: Call, given: Sequence[Value]) -> None:
    """A project's method may add to the builders that it is given."""
    for value, passed in zip(given, call.arguments, strict=False):
        if value.local and value.type.name in _BUILDERS:
            left = Field(LEFT_IN + passed.name, of=Result(call.location))
            change(frame, value, either([value.origin, left]))


def container_call(
    frame: Frame, callee: str, receiver: Value, given: Sequence[Value], result: Type
) -> Value | None:
    """Applies a library's call to its receiver. None when the result is just that of the call."""
    owner, _, name = callee.rpartition(".")
    origins = [each.origin for each in given]
    if owner in _BUILDERS:
        return _on_builder(frame, name, receiver, origins)
    if callee in LISTINGS:
        is_spread = len(given) == 1 and given[0].type.name == "[]"
        return Value(result, origins[0] if is_spread else items(origins))
    if callee == "java.util.Map.of":
        return Value(result, items(origins[1::2], tuple(text_of(it) or "" for it in origins[:-1:2])))
    if owner.endswith(("Map", "Map.Entry")) and _COLLECTION.match(owner):
        return _on_map(frame, name, receiver, origins, result)
    if callee == "java.util.Collections.addAll" and given:
        change(frame, given[0], items([*elements_of(origins[0]), *origins[1:]]))
    elif given and name in (*_ADDERS, "addAll") and _COLLECTION.fullmatch(owner):
        added = origins[-1:] if name in _ADDERS else elements_of(origins[-1])
        held = elements_of(receiver.origin)
        in_front = name in ("addFirst", "push") or (name == "add" and origins[:-1] == [Constant(0)])
        change(frame, receiver, items([*added, *held] if in_front else [*held, *added]), receiver.built)
    elif callee == "java.lang.String.formatted":
        return _formatted([receiver, *given], is_message=False)
    elif callee in ("java.lang.String.format", "java.text.MessageFormat.format") and given:
        has_locale = text_of(origins[0]) is None and given[0].type.name in ("", "java.util.Locale")
        return _formatted(given[has_locale:], is_message=owner != STRING.name)
    return None


def _on_map(frame: Frame, name: str, mapping: Value, given: list[Origin], result: Type) -> Value | None:
    held = mapping.origin
    match name, given:
        case "put" | "putIfAbsent", [key, value]:
            change(frame, mapping, with_entry(held, text_of(key) or "", value), mapping.built)
        case "putAll", [other]:
            change(frame, mapping, merged(held, other), mapping.built)
        case "keySet", []:
            return Value(result, items([part_of(held, EACH)]))
        case "entrySet", []:
            return Value(result, items([items([part_of(held, EACH), part_of(held)], ("getKey", "getValue"))]))
        case "getKey" | "getValue", []:
            return Value(result, part_of(held, name))
    return None


def _on_builder(frame: Frame, name: str, builder: Value, given: list[Origin]) -> Value | None:
    match name, given:
        case "toString", []:
            return Value(STRING, builder.origin)
        case "insert", [Constant(0), added]:
            text = joined([added, builder.origin])
        case ("append", [added, *_]) | ("insert" | "replace", [*_, added]):
            text = joined([builder.origin, added])
        case "setLength", [Constant(0)]:
            text = joined(())
        case _:
            return None
    change(frame, builder, text)
    if builder.local in frame.parameters:
        frame.stores.append(Store(LEFT_IN + builder.local, text))
    return Value(builder.type, text, local=builder.local)


def _formatted(given: Sequence[Value], *, is_message: bool) -> Value | None:
    if not given or (pattern := text_of(given[0].origin)) is None:
        return None
    arguments = [each.origin for each in given[1:]]
    if len(given) == 2 and given[1].type.name == "[]":
        arguments = list(elements_of(arguments[0]))
    pieces = (_message_pieces if is_message else _format_pieces)(pattern, dict(enumerate(arguments)))
    return Value(STRING, joined(pieces))


def _format_pieces(pattern: str, arguments: dict[int, Origin]) -> Iterator[Origin]:
    end, following, rank = 0, 0, 0
    for match in _CONVERSION.finditer(pattern):
        yield Constant(pattern[end : match.start()])
        end = match.end()
        position, flags, conversion = match.groups()
        if conversion in ("%", "n"):
            yield Constant("%" if conversion == "%" else "\n")
            continue
        if position:
            rank = int(position) - 1
        elif "<" not in flags:
            rank, following = following, following + 1
        yield arguments.get(rank, UNTRACED) if conversion in ("s", "S") else UNTRACED
    yield Constant(pattern[end:])


def _message_pieces(pattern: str, arguments: dict[int, Origin]) -> Iterator[Origin]:
    end = 0
    for match in _MESSAGE_FIELD.finditer(pattern):
        yield Constant(pattern[end : match.start()])
        end = match.end()
        yield arguments.get(int(match[1]), UNTRACED) if match[1] else Constant(match[2] or "'")
    yield Constant(pattern[end:])
