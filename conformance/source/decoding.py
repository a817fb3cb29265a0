"""Turns the bytes of a file, as people save it, into text with plain line ends."""

import codecs
import re
from collections.abc import Callable

from msgspec import Struct

# UTF-32 first: its little-endian mark begins like UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_XML_DECLARATION = re.compile(rb"""<\?xml[^>]*encoding=["']([-\w.]+)""")
_LINE_END = re.compile(r"\r\n?|\n")


class Decoded(Struct, frozen=True):
    text: str
    encoding: str = "utf-8"
    newline: str = "\n"

    def encode(self) -> bytes:
        """The text as its file was saved; UTF-8 where that encoding cannot hold it."""
        text = self.text.replace("\n", self.newline)
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError:
            return text.encode("utf-8", "backslashreplace")


class DecodingError(ValueError):
    def __init__(self, detail: str, line: int = 1) -> None:
        super().__init__(detail)
        self.line = line


def decode(data: bytes, prescribed: Callable[[bytes], str] | None = None) -> Decoded:
    """A byte order mark comes first, then the encoding that is prescribed, then a guess."""
    marked = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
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
    if "\0" in text:
        raise DecodingError("NUL byte", text.count("\n", 0, text.index("\0")) + 1)
    if "\r" not in text:
        return Decoded(text, encoding)
    return Decoded(_LINE_END.sub("\n", text), encoding, "\r\n" if "\r\n" in text else "\r")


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
