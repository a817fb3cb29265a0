"""The fixes, as they are written in Java and its manifests."""

import html
import json
import re
from contextlib import suppress

from conformance.edit.editor import DoesNotFit
from conformance.edit.mending import spelled
from conformance.languages.java.editor import JavaEditor
from conformance.model.facts import Argument, Dependency
from conformance.model.spans import Edit, Span
from conformance.source.files import SourceFile

_ESCAPE = r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|\\u[0-9a-fA-F]{4}|\\[\\bfnrt]"
_INLINE = re.compile(
    r"\{@(?:code|literal)\s+(?P<code>(?:[^{}]|\{[^{}]*\})*)\}"
    r"|\{@link(?:plain)?\s+#?(?P<target>[^\s(}]+(?:\([^)]*\))?)\s*(?P<label>[^}]*)\}"
    r"|(?P<gap></?(?:p|br|ul|ol|li)\s*/?>)|</?(?:b|i|em|strong|code|tt|pre)>|(?P<entity>&#?\w+;)"
)


class JavaMender:
    def __init__(self, file: SourceFile) -> None:
        self._file = file

    def literal(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    def documented(self, handler: Span, parameter: str) -> str:
        editor = JavaEditor(self._file)
        method = editor.method(handler)
        siblings = editor.way_to(handler)[-3].children
        after = max((it.end for it in siblings if it.end <= method.start), default=0)
        comments = re.findall(r"(?s)//[^\n]*|/\*.*?\*/", self._file.text[after : method.start])
        javadoc = next((it for it in reversed(comments) if it.startswith("/**")), "")
        for block in re.split(r"(?m)^\s*(?=@)", re.sub(r"(?m)^[ \t]*\*+", "", javadoc[3:-2])):
            words = block.split()
            if words[:2] == ["@param", parameter]:
                text = _INLINE.sub(_plain, " ".join(words[2:]).removeprefix("- "))
                # Such as {@inheritDoc} or {@value}: the text is elsewhere.
                return "" if "{@" in text else " ".join(text.split())
        return ""

    def describe(self, handler: Span, argument: Argument, text: str) -> list[Edit]:
        slot = argument.description_slot
        if slot is None or slot.form == "computed" or slot.span.path != self._file.path:
            raise DoesNotFit
        edit = slot.write(self.literal(text))
        if qualified := re.match(r"@((?:[a-z]\w*\.)+)(\w+)", edit.text):
            with suppress(DoesNotFit):  # the simple name is another type's
                is_there = f"import {qualified[1]}*;" in self._file.text
                imports = JavaEditor(self._file).add_import(qualified[0][1:])
                return [*([] if is_there else imports), Edit(edit.span, "@" + edit.text[qualified.end(1) :])]
        return [edit]

    def to_standard_error(self, call: Span) -> list[Edit]:
        start, end = self._file.offsets(call)
        for node in reversed(JavaEditor(self._file).way_to(call)):
            if node.kind in ("method_invocation", "method_reference") and node.start <= start < end:
                owner = node.children[0]
                written = "".join(self._file.text[owner.start : owner.end].split())
                if written in ("System.out", "java.lang.System.out"):
                    return [Edit(self._file.span(owner.end - len("out"), owner.end), "err")]
                break
        raise DoesNotFit

    def characters(self, span: Span) -> list[tuple[str, Span]]:
        return spelled(self._file, span, _ESCAPE, lambda escape: json.loads(f'"{escape}"')[0])

    def keep_below(self, dependency: Dependency, release: str) -> Edit:
        """Only an interval: a fixed version is the author's choice."""
        interval = re.fullmatch(r"([\[(][^,]*,)[^,]*", dependency.version)
        at = self._file.text.find(dependency.version, *self._file.offsets(dependency.location))
        if interval is None or at < 0:
            raise DoesNotFit
        return Edit(self._file.span(at, at + len(dependency.version)), f"{interval[1]}{release})")


def _plain(markup: re.Match[str]) -> str:
    if markup["entity"]:
        return html.unescape(markup["entity"])
    return markup["code"] or markup["label"] or markup["target"] or (" " if markup["gap"] else "")
