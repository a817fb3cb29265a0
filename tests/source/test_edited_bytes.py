import codecs
import random

import pytest

from conformance.model.spans import Edit
from conformance.source.decoding import EncodingError, decode
from conformance.source.files import SourceFile

ENCODINGS = [
    (b"", "utf-8", "é😀"),
    (b"", "cp1252", "é€"),
    (b"", "cp932", "日本"),
    (codecs.BOM_UTF8, "utf-8", "é😀"),
    (codecs.BOM_UTF16_LE, "utf-16-le", "é😀"),
    (codecs.BOM_UTF16_BE, "utf-16-be", "é😀"),
    (codecs.BOM_UTF32_BE, "utf-32-be", "é😀"),
]


def saved(data, encoding="utf-8"):
    return SourceFile("a.py", "a.py", decode(data, lambda _: encoding))


def edited(file, *replacements):
    return file.edited(Edit(file.span(start, end), text) for start, end, text in replacements)


@pytest.mark.parametrize(("mark", "codec", "letters"), ENCODINGS)
@pytest.mark.parametrize("line_ends", [["\n"], ["\r"], ["\n", "\r\n"], ["\r", "\r\n"]])
def test_random_edits_leave_every_other_byte(mark, codec, letters, line_ends):
    chance = random.Random(14)
    for _ in range(30):
        units = chance.choices([*"ab ", *letters, *line_ends], k=30)  # one for each character of the text
        file = saved(mark + "".join(units).encode(codec), codec)
        for _ in range(3):
            cuts = sorted(chance.sample(range(len(units) + 1), 4)) if len(units) > 3 else []
            replacements = [
                (start, chance.choice([start, end]), "".join(chance.choices("x\n" + letters, k=3)))
                for start, end in zip(cuts[::2], cuts[1::2], strict=True)
            ]
            before = list(units)
            for start, end, text in reversed(replacements):
                near = [it for it in (*before[start:], *before[::-1], "\n") if it.isspace() and it != " "]
                units[start:end] = [near[0] if it == "\n" else it for it in text]
            file = edited(file, *replacements)
            assert file.encode() == mark + "".join(units).encode(codec)


def test_one_crlf_does_not_convert_the_file():
    assert edited(saved(b"a\nb\r\nc\n"), (0, 0, "x\n"), (2, 2, "y\n")).encode() == b"x\na\ny\r\nb\r\nc\n"


def test_two_line_ends_that_meet_stay_two():
    file = edited(saved(b"a\rb\nc"), (2, 3, ""))
    assert decode(file.encode()).text == file.text == "a\n\nc"


def test_a_character_with_two_forms_keeps_its_own():
    assert b"\x87\x90".decode("cp932").encode("cp932") != b"\x87\x90"
    assert edited(saved(b"\x87\x90a", "cp932"), (1, 2, "b")).encode() == b"\x87\x90b"


@pytest.mark.parametrize(
    ("encoding", "text", "code"), [("latin-1", "€", "20AC"), ("utf-8", "\ud800", "D800")]
)
def test_text_that_the_encoding_cannot_hold_is_refused(encoding, text, code):
    with pytest.raises(EncodingError, match=rf"a\.py: its encoding, {encoding}, cannot hold U\+{code}"):
        edited(saved(b"a\n", encoding), (0, 0, text)).encode()


def test_an_edit_that_would_garble_its_neighbours_is_refused():
    with pytest.raises(EncodingError, match="this part alone"):
        edited(saved("日本語\n".encode("iso2022_jp"), "iso2022_jp"), (1, 1, "x")).encode()
