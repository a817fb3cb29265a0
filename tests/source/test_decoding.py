import pytest

from conformance.languages import language_of
from conformance.source.decoding import DecodingError, decode


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [("A.java", it) for it in ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be")]
    + [("a.py", "utf-8-sig"), ("a.py", "latin-1")],
)
def test_files_as_people_save_them(name, encoding, newline):
    text = f"# coding: {encoding}\néquipe\n"
    data = text.replace("\n", newline).encode(encoding)
    assert decode(data, language_of(name).encoding).text == text
    assert decode(data, language_of(name).encoding).encode() == data


def test_python_that_python_would_refuse_names_the_byte():
    with pytest.raises(DecodingError, match="0xE9 is not valid utf-8"):
        decode("x = 'é'".encode("cp1252"), language_of("a.py").encoding)
