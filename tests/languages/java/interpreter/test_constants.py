import pytest

from conformance.model.facts import Unknown
from tests.languages.java.support import server_of


def description(expression, members="", imports="", **others):
    tool = f'@Tool(description = {expression}) String t() {{ return ""; }}'
    return server_of(members + tool, imports, **others).tools[0].description


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (r'"a\tb\101\s\\u0041\u00e9\uD83D\uDE00"', "a\tbA \\u0041é😀"),
        ('"""\n    one  \n      two \\\n    three\n    """', "one\n  two three\n"),
        ('"""\n    say "hi"\\n"""', 'say "hi"\n'),
        ('1 + 2 + "x" + 1 + 2', "3x12"),
        ("'a' + 1 + \"\" + 'b' + (char) 99", "98bc"),
        ('"" + 0x10 + 010 + 1_000L + true + 1.5 + -7 / 2', "1681000true1.5-3"),
        ('(1 < 2 ? "yes" : /* never */ "no")', "yes"),
    ],
)
def test_expressions(expression, expected):
    assert description(expression) == expected


@pytest.mark.parametrize(
    ("expression", "imports"),
    [
        ("Texts.A", "import other.Texts;"),
        ("Texts.A", "import other.*;"),
        ("other.Texts.A", ""),
        ("A", "import static other.Texts.A;"),
        ("A", "import static other.Texts.*;"),
        ("Inner.B + Texts.C", "import other.Texts.Inner; import other.Texts;"),
    ],
)
def test_constants_of_other_files(expression, imports):
    texts = """package other;
        public class Texts implements Base { public static final String A = Inner.B + C;
          public static class Inner { public static final String B = "b"; } }
        interface Base { int C = 3; }"""
    assert description(expression, imports=imports, Texts=texts) == "b3"


DOUBLED = 'static final String D0 = "ab";' + "".join(
    f"static final String D{n + 1} = D{n} + D{n};" for n in range(60)
)
CHAINED = 'static final String C0 = "";' + "".join(
    f"static final String C{n + 1} = C{n};" for n in range(2000)
)


@pytest.mark.parametrize(
    ("expression", "members"),
    [
        ("A", "static final String A = B; static final String B = A;"),
        ("A", 'static String A = "may change";'),
        ("A", 'static final String A = System.getenv("A");'),
        ("org.library.Texts.A", ""),
        ('"" + 1 / 0', ""),
        pytest.param("D60", DOUBLED, id="doubled"),
        pytest.param("C2000", CHAINED, id="chained"),
        pytest.param("(" * 3000 + '"a"' + ")" * 3000, "", id="nested"),
    ],
)
def test_the_rest_is_unknown(expression, members):
    assert isinstance(description(expression, members), Unknown)


def test_a_very_long_concatenation():
    constant = "static final String A = " + " + ".join(['"a"'] * 10_000) + ";"
    assert description("A", constant) == "a" * 10_000
