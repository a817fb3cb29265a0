"""Marks the calls that give a child process the server's own standard streams."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conformance.languages.children import child_row, with_streams
from conformance.languages.java.flow.mentions import nodes_spelling
from conformance.languages.java.syntax.declarations import JavaFile
from conformance.languages.library import library_of
from conformance.model.code import Call
from conformance.source.files import SourceFile

_WORDS = ("inheritIO", "INHERIT")
_GIVES_COMMAND = ("java.lang.ProcessBuilder.new", "java.lang.ProcessBuilder.command")
_REDIRECTS = {"redirectInput": "shares-input", "redirectOutput": "shares-output"}


def may_share_streams(source: SourceFile) -> bool:
    return any(it in source.text for it in _WORDS)


def with_children(file: JavaFile, calls: Sequence[Call]) -> Iterator[Call]:
    if not file.source.derived(may_share_streams):
        yield from calls
        return
    inherits = [file.span(it) for it in nodes_spelling([file], "INHERIT") if it.text == "INHERIT"]

    def is_redirected(call: Call) -> bool:
        """Its place starts with its receiver, so only its end tells what it is given."""
        return _method(call) in _REDIRECTS and not any(
            call.location.contains(it)
            and it.end_line == call.location.end_line
            and it.end_column + 1 == call.location.end_column
            for it in inherits
        )

    elsewhere = {_REDIRECTS[_method(it)] for it in calls if is_redirected(it)}
    commands = [it for it in calls if it.callee in _GIVES_COMMAND and it.arguments]
    for call in calls:
        row = child_row(library_of("java"), call.callee) if call.kind != "project" else None
        if row is None or is_redirected(call):
            yield call
            continue
        command = [it.value for it in commands[0].arguments] if len(commands) == 1 else []
        marked = with_streams(
            call, row, command, is_certain=call.conditional == any(it.conditional for it in commands)
        )
        yield replace(
            marked,
            effects=tuple(it for it in marked.effects if it not in elsewhere),
            possible_effects=tuple(it for it in marked.possible_effects if it not in elsewhere),
        )


def _method(call: Call) -> str:
    return call.callee.rpartition(".")[2]
