import random
import re
from pathlib import Path

import pytest

from conformance.languages.java.reader import read_java
from conformance.languages.java.syntax.refusals import syntax_problem
from conformance.source.tree import Tree
from tests.languages.java.javac import parse_errors
from tests.languages.java.support import HEADER, only_server


def in_class(members):
    return f"class A {{\n{members}\n}}\n"


def in_method(statements):
    return in_class(f"void f() {{\n{statements}\n}}")


# Each with the text that the finding points at.
REFUSED = [
    (in_class(r'String s = "C:\data";'), r"\d"),
    (in_class(r'String s = "\u00e9\u00e9 \. ";'), r"\."),
    (in_class('String s = """\n\\d+""";'), r"\d"),
    (in_class('String s = "abc\n def";'), '"abc'),
    (in_class('String s = "abc\\\n def";'), '"abc'),
    (in_class(r'String s = "a\u000ab";'), '"a'),
    (in_class("String s = 'hello';"), "'hello'"),
    (in_class(r"char c = '\q';"), r"\q"),
    (in_class('String s = """one line""";'), '"""'),
    (in_class(r"// in C:\users"), r"\u"),
    (in_class("int n = 2147483648;"), "2147483648"),
    (in_class("int n = 0x1FFFFFFFF;"), "0x1FFFFFFFF"),
    (in_class("long n = 9223372036854775808L;"), "9223372036854775808L"),
    (in_class("int n = 0o17;"), "0o17"),
    (in_class("public public int n;"), "public"),
    (in_class("find() {}"), "find() {}"),
    (in_class("A {}"), "A {}"),
    (in_class("return n;"), "return"),
    (in_class("void f(String package) {}"), "package"),
    (in_class("void f(int... a, int b) {}"), "int... a"),
    (in_class("List<> names;"), "List<>"),
    (in_class("record R() { int n; }"), "int n;"),
    (in_class("interface I { int N; }"), "N"),
    (in_method("a == b;"), "a == b;"),
    (in_method("names.size;"), "names.size;"),
    (in_method("if (a) int n = 1;"), "int n = 1;"),
    (in_method("private int n = 1;"), "private"),
    (in_method("f(); else n = 1;"), "else"),
    (in_method("import a.B;"), "import a.B;"),
    ("class A {}\nimport a.B;", "import a.B;"),
    ("import a.B;\npackage a;", "package a;"),
    ("class A {}\nf();", "f();"),
]
# Since Java 21, javac finds these only after it has parsed.
STRAY_MEMBERS = [
    ("class A {}\nvoid f() {}", "void f() {}"),
    ("package a;\nint n;\nvoid main() {}", "int n;"),
]
VALID = [
    in_class(r'String s = "\\d \\users \0 \377 \s \" \' \uuu00e9 \u005cn // /*";'),
    in_class(r"""char[] c = {'\'', '"', '\\', '\177', '\u00e9', 'é'};"""),
    in_class('String s = """ \t\n a "" \\""" \\\n it\'s""";'),
    in_class('// it\'s "open \\d C:\\\\users\n/* \' " */ String s = "";'),
    in_class(
        "long[] n = {-2147483648, 0xFFFFFFFF, 037777777777, 0b1, 0, 00, 0_7, 0L, -9223372036854775808L};"
    ),
    in_class("enum E { X; E() {} } record R(int n) { static int m; R {} } interface I { int N = 1; }"),
    in_class("Object o = new a.B<>() {}, p = int[].class, q = void.class, r = A.this.new C<>();"),
    in_class("F f = int[]::new, g = A.super::toString, h = super::toString, i = List<String>::size;"),
    in_method(
        "int record = 1, var = 2, to = 3, open = 4, module = 5; final var n = 1; a: for (int i;;) i++;"
    ),
    in_method("int n = switch (a) { case 1 -> 2; default -> { yield (3); } }; switch (a) { case 1: int b; }"),
    in_method("int n = switch (a) { case 1: yield -1; case 2: yield ++b; default: yield (int) c; };"),
    "@Deprecated package a;\nimport static a.B.*;\nclass A {};",
    "import a.B;\nopen module a { requires static transitive b; }",
]
NEWER = [
    "import java.util.*;\nprivate static int n;\nvoid main() {}",
    in_method("switch (a) { case null, default -> f(); }"),
    in_class(r'String s = STR."a \{f("b")}";'),
]


def problem_in(text):
    return syntax_problem(Tree.of({"A.java": text}).at("A.java"))


@pytest.mark.parametrize(("text", "place"), REFUSED + STRAY_MEMBERS)
def test_what_javac_refuses_is_a_problem(text, place):
    tree = Tree.of({"A.java": text})
    (problem,) = read_java(tree).stray_problems
    assert (problem.kind, tree.at("A.java").excerpt(problem.location)) == ("syntax", place)


@pytest.mark.parametrize("text", VALID + NEWER)
def test_valid_java_is_not_accused(text):
    assert problem_in(text) is None


@pytest.mark.parametrize(
    ("settings", "is_refused"),
    [
        ("<maven.compiler.release>17</maven.compiler.release>", True),
        (
            "<java.version>1.8</java.version><maven.compiler.source>${java.version}</maven.compiler.source>",
            True,
        ),
        ("<java.version>17</java.version><maven.compiler.release>25</maven.compiler.release>", False),
        ("<java.version>17</java.version><maven.compiler.release>${jdk}</maven.compiler.release>", False),
        ("", False),
    ],
)
def test_a_compact_file_needs_a_recent_release(settings, is_refused):
    pom = f"<project><artifactId>a</artifactId><properties>{settings}</properties></project>"
    reading = read_java(Tree.of({"pom.xml": pom, "src/main/java/A.java": "void main() {}"}))
    assert bool(reading.stray_problems) == is_refused


def test_a_refused_file_keeps_its_tools():
    text = HEADER + in_class(r'@Tool(description = "Lists") String list() { return "C:\data"; }')
    server = only_server(Tree.of({"A.java": text}))
    assert [it.name for it in server.tools] == ["list"]
    assert [it.detail for it in server.problems] == [r"illegal escape '\d'"]


@pytest.mark.java
def test_javac_agrees_with_the_cases(tmp_path):
    texts = [text for text, _ in REFUSED] + VALID
    errors = parse_errors(texts, tmp_path)
    assert [text for text, error in zip(texts, errors, strict=True) if not error] == VALID


def slipped(text, chance):
    """With one token lost, doubled, replaced or moved."""
    tokens = list(re.finditer(r"\w+|\S", text))
    token, other = chance.choice(tokens), chance.choice(tokens)[0]
    stray = chance.choice(
        ["\\", "\n", "'", '"', '"""', "\\u", ";", "}", "import a.B;", "else ", "9999999999"]
    )
    new = chance.choice(["", f"{token[0]} {token[0]}", other, f"{other} {token[0]}", stray, stray + token[0]])
    return text[: token.start()] + new + text[token.end() :]


@pytest.mark.java
def test_javac_agrees_on_seeded_slips(tmp_path):
    samples = Path(__file__).parents[3] / "sample_servers"
    sources = [it.read_text(encoding="utf-8") for it in sorted(samples.glob("**/src/main/**/*.java"))]
    chance = random.Random(1)
    texts = [slipped(chance.choice(sources), chance) for _ in range(2000)]
    verdicts = list(zip(texts, parse_errors(texts, tmp_path), map(problem_in, texts), strict=True))
    # javac refuses these as well, but after parsing.
    later = (
        "unexpected '= ",
        "a member outside any class",
        "unexpected 'void'",
        "a method with no return type",
    )
    assert [
        (text, ours)
        for text, error, ours in verdicts
        if ours and not error and not ours.detail.startswith(later)
    ] == []
    caught = [bool(ours) for _, error, ours in verdicts if error]
    assert len(caught) > 1000
    assert sum(caught) >= 0.99 * len(caught)
