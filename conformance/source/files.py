"""One source file: its text, positions in it, and what was parsed from it."""

import errno
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar, cast

from conformance.model.facts import Problem
from conformance.model.spans import Edit, Span
from conformance.source import disk
from conformance.source.activity import parsing
from conformance.source.decoding import Decoded, DecodingError, EncodingError, decode

T = TypeVar("T")
MAX_FILE_SIZE = 5_000_000


def read_whole(path: Path) -> bytes:
    """Refuses a pipe or a device, whose reading may never end."""
    if not (path.is_file() or path.is_dir()) and path.exists():
        raise OSError(errno.EINVAL, "not a regular file")
    return path.read_bytes()


class SourceFile:
    """Read on first use and never changed: an edit gives a new file."""

    def __init__(
        self,
        name: str,
        path: str,
        content: Path | Decoded | Problem,
        max_size: int = MAX_FILE_SIZE,
        encoding: Callable[[bytes], str] | None = None,
        *,
        allows_nul: bool = False,
    ) -> None:
        self.name = name  # relative to the tree's root, with forward slashes
        self.path = path  # as shown to the user, and as spans give it
        self._content = content
        self._max_size = max_size
        self._encoding = encoding
        self._allows_nul = allows_nul
        self._derived: dict[Callable[..., Any], Any] = {}

    def __repr__(self) -> str:
        return f"SourceFile({self.name!r})"

    def __getstate__(self) -> dict[str, Any]:
        """Syntax trees cannot be pickled: another process parses the text again."""
        return self.__dict__ | {"_derived": {}}

    @property
    def in_memory(self) -> bool:
        """True for an edited file, whose text is not on disk."""
        return isinstance(self._content, Decoded)

    @cached_property
    def _loaded(self) -> Decoded | Problem:
        if isinstance(self._content, Decoded | Problem):
            return self._content
        try:
            size = disk.size(self._content)
            if size is None:
                return Problem("unreadable", "not a regular file", Span(self.path))
            if size > self._max_size:
                detail = f"{size:,} bytes, and max-file-size is {self._max_size:,}"
                return Problem("limit", detail, Span(self.path))
            return decode(disk.content(self._content), self._encoding, allows_nul=self._allows_nul)
        except OSError as error:
            return Problem("unreadable", error.strerror or str(error), Span(self.path))
        except DecodingError as error:
            return Problem("encoding", str(error), Span(self.path, error.line, 1, error.line, 1))

    @property
    def problem(self) -> Problem | None:
        """Why the file has no text."""
        return self._loaded if isinstance(self._loaded, Problem) else None

    @property
    def _decoded(self) -> Decoded:
        return self._loaded if isinstance(self._loaded, Decoded) else Decoded("")

    @property
    def text(self) -> str:
        """Line ends are always a line feed."""
        return self._decoded.text

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]

    def derived(self, compute: Callable[["SourceFile"], T]) -> T:
        """`compute(self)`, worked out once: mutants share their unchanged files, and so their parses."""
        if compute not in self._derived:
            with parsing(self.path, len(self.text)):
                self._derived[compute] = compute(self)
        return cast(T, self._derived[compute])

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def span(self, start: int, end: int) -> Span:
        """The span between two character offsets."""
        return Span(self.path, *self._position(start), *self._position(end))

    def _position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def byte_span(self, line: int, start_byte: int, end_line: int, end_byte: int) -> Span:
        """The span that a parser gives as lines from 1 and UTF-8 byte columns from 0."""
        return Span(
            self.path, line, self._column(line, start_byte), end_line, self._column(end_line, end_byte)
        )

    def _column(self, line: int, byte: int) -> int:
        text = self.line(line)
        return 1 + (byte if text.isascii() else len(text.encode()[:byte].decode(errors="ignore")))

    def offsets(self, span: Span) -> tuple[int, int]:
        starts = self._line_starts
        return starts[span.line - 1] + span.column - 1, starts[span.end_line - 1] + span.end_column - 1

    def excerpt(self, span: Span) -> str:
        start, end = self.offsets(span)
        return self.text[start:end]

    def edited(self, edits: Iterable[Edit]) -> "SourceFile":
        """Insertions at one place keep their order. Edits must not overlap."""
        replacements, done = [], 0
        for edit in sorted(edits, key=lambda edit: edit.span):
            start, end = self.offsets(edit.span)
            if start < done:
                raise ValueError(f"overlapping edits in {self.path}")
            replacements.append((start, end, edit.text))
            done = end
        return SourceFile(self.name, self.path, self._decoded.replaced(replacements))

    def encode(self) -> bytes:
        """Untouched bytes are as they were read. Raises EncodingError for text that the file cannot hold."""
        try:
            return self._decoded.encode()
        except EncodingError as error:
            raise EncodingError(f"{self.path}: {error}") from None
