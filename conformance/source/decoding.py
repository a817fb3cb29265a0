"""Turns the bytes of a file, as people save it, into text with plain line ends, and back."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from conformance.model.regexes import regex

# A mark, its encoding, and the codec of what follows it. UTF-32 first: one of its marks begins like UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32", "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32", "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8-sig", "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16", "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16", "utf-16-be"),
)
_XML_DECLARATION = regex(rb"""<\?xml[^>]*encoding=["']([-\w.]+)""")
_LINE_END = regex(r"\r\n?|\n")

Replacement = tuple[int, int, str]  # start and end in the text, and what takes their place


class EncodingError(ValueError):
    """The text cannot be saved in the encoding of its file."""


class Decoded(Struct, frozen=True):
    text: str
    encoding: str = "utf-8"
    saved: bytes | None = None  # the file, unless it is just the text in UTF-8
    revisions: tuple[Sequence[Replacement], ...] = ()  # what leads from `saved` to `text`

    def replaced(self, replacements: Sequence[Replacement]) -> "Decoded":
        """The replacements are in order, and do not overlap."""
        plain = [(start, end, _LINE_END.sub("\n", text)) for start, end, text in replacements]
        pieces, done = [], 0
        for start, end, text in plain:
            pieces += [self.text[done:start], text]
            done = end
        return replace(self, text="".join(pieces) + self.text[done:], revisions=(*self.revisions, plain))

    def encode(self) -> bytes:
        """Each byte that was not replaced is as it was saved."""
        try:
            return self.text.encode(self.encoding) if self.saved is None else self._revised(self.saved)
        except UnicodeEncodeError as error:
            character = ord(error.object[error.start])
            raise EncodingError(f"its encoding, {self.encoding}, cannot hold U+{character:04X}") from None

    def _revised(self, saved: bytes) -> bytes:
        unmarked = (b"", self.encoding.removesuffix("-sig"))
        mark, codec = next(((mark, codec) for mark, _, codec in _MARKS if saved.startswith(mark)), unmarked)
        data = saved.removeprefix(mark)
        # Where a character has several forms of unequal length, its bytes cannot be found by counting.
        with suppress(UnicodeDecodeError):
            for replacements in self.revisions:
                data = _spliced(data, codec, replacements)
            if _LINE_END.sub("\n", data.decode(codec)) == self.text:
                return mark + data
        raise EncodingError(f"its encoding, {self.encoding}, does not allow a change to this part alone")


def _spliced(data: bytes, codec: str, replacements: Sequence[Replacement]) -> bytes:
    """New lines end like the line that they are put in; in a last line, like the one before."""
    raw = data.decode(codec)
    line_ends = _LINE_END.findall(raw) or ["\n"]
    feeds = [found.start() for found in re.finditer("\n", _LINE_END.sub("\n", raw))]
    surplus = [0, *accumulate(len(each) - 1 for each in line_ends)]
    pieces: list[bytes] = []
    done = done_bytes = 0
    for start, end, text in replacements:
        line = bisect_left(feeds, start)
        raw_start, raw_end = start + surplus[line], end + surplus[bisect_left(feeds, end)]
        kept_end = done_bytes + len(raw[done:raw_start].encode(codec))
        written = text.replace("\n", line_ends[min(line, len(line_ends) - 1)])
        pieces += [data[done_bytes:kept_end], written.encode(codec)]
        done, done_bytes = raw_end, kept_end + len(raw[raw_start:raw_end].encode(codec))
    joined = bytearray()
    carriage_return, feed = "\r".encode(codec), "\n".encode(codec)
    for piece in (*pieces, data[done_bytes:]):
        if joined.endswith(carriage_return) and piece.startswith(feed):
            joined += feed  # or two line ends would be read as one
        joined += piece
    return bytes(joined)


class DecodingError(ValueError):
    def __init__(self, detail: str, line: int = 1) -> None:
        super().__init__(detail)
        self.line = line


def decode(
    data: bytes, prescribed: Callable[[bytes], str] | None = None, *, allows_nul: bool = False
) -> Decoded:
    """A byte order mark comes first, then the encoding that is prescribed, then a guess."""
    marked = next((encoding for mark, encoding, _ in _MARKS if data.startswith(mark)), None)
    encoding = marked or (prescribed or _guessed)(data)
    try:
        text = data.decode(encoding)
    except LookupError:
        raise DecodingError(f"unknown encoding '{encoding}'") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DecodingError(f"byte 0x{data[error.start]:02X} is not valid {encoding}", line) from None
    except ValueError as error:
        raise DecodingError(str(error)) from None
    if "\0" in text and not allows_nul:
        raise DecodingError("NUL byte", text.count("\n", 0, text.index("\0")) + 1)
    if "\r" not in text:
        return Decoded(text, encoding, None if encoding == "utf-8" else data)
    return Decoded(_LINE_END.sub("\n", text), encoding, data)


def _guessed(data: bytes) -> str:
    if declared := _XML_DECLARATION.match(data):
        return declared[1].decode()
    head = data[:16]
    if len(head) == 16 and head.count(0) == 8:
        if not any(head[1::2]):
            return "utf-16-le"
        if not any(head[::2]):
            return "utf-16-be"
    for encoding in ("utf-8", "cp1252"):
        try:
            data.decode(encoding)
        except UnicodeDecodeError:
            continue
        return encoding
    return "latin-1"
