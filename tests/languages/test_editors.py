"""The exact text that each editor leaves. «» marks the span that it is given; None means no site."""

import pytest

from conformance.edit.editor import DoesNotFit
from conformance.languages import editor_for
from tests.edit.marked import JAVA, PYTHON, opened, shown


def answer(name, marked, method, *arguments):
    file, span = opened(name, marked)
    try:
        return shown(file, getattr(editor_for(file), method)(*span, *arguments))
    except DoesNotFit:
        return None


@pytest.mark.parametrize(
    ("name", "method", "source", "expected"),
    [
        (JAVA, "add_member", "class A {\n  int «x»;\n}", "class A {\n  a\n  b\n\n  int x;\n}"),
        (JAVA, "add_member", "class A { class B { int «x»; } }", "class A { class B { a\nb\n\nint x; } }"),
        (JAVA, "add_member", "class «A» {}", None),
        (
            JAVA,
            "prepend_statement",
            "class A {\n int «f»() {\n  c(); }}",
            "class A {\n int f() {\n     a\n     b\n  c(); }}",
        ),
        (
            JAVA,
            "prepend_statement",
            "class A { int «f»() {c();}}",
            "class A { int f() {\n    a\n    b\n    c();}}",
        ),
        (
            JAVA,
            "replace_body",
            "class A {\n int «f»() { c(); }}",
            "class A {\n int f() {\n     a\n     b\n }}",
        ),
        (JAVA, "replace_body", "class A { int f() «{ c(); }»}", None),
        (JAVA, "replace_body", "class A { int «x»; }", None),
        (PYTHON, "add_member", "x = 1\ny = «2»\n", "x = 1\na\nb\n\n\ny = 2\n"),
        (PYTHON, "add_member", "@(\n  d\n)\ndef «f»(): ...", "a\nb\n\n\n@(\n  d\n)\ndef f(): ..."),
        (PYTHON, "add_member", "x\n@(\n\n  d)\nclass «F»: ...", "x\na\nb\n\n\n@(\n\n  d)\nclass F: ..."),
        (PYTHON, "add_member", "x = 1; y = «2»", None),
        (PYTHON, "add_member", "x = 1\n# «note»", None),
        (PYTHON, "add_member", "# «note»\nx = 1", None),
        (PYTHON, "add_member", "«x» = (", None),
        (PYTHON, "prepend_statement", "def «f»():\n  c", "def f():\n  a\n  b\n  c"),
        (PYTHON, "prepend_statement", "def «f»():\n  'd' # e\n  c", "def f():\n  'd' # e\n  a\n  b\n  c"),
        (PYTHON, "prepend_statement", "def «f»():\n  'd'; c", "def f():\n  'd'\n  a\n  b\n  c"),
        (
            PYTHON,
            "prepend_statement",
            "if x:\n def «f»():c; e",
            "if x:\n def f():\n     a\n     b\n     c\n     e",
        ),
        (PYTHON, "prepend_statement", "def f(): c\ndef «f»():\n e", "def f(): c\ndef f():\n a\n b\n e"),
        (PYTHON, "replace_body", "def «f»():\n  c\n  d\n  e\nz", "def f():\n  a\n  b\nz"),
        (PYTHON, "replace_body", "def «f»():\n  'd'", "def f():\n  'd'\n  a\n  b"),
        (PYTHON, "replace_body", "def «f»(): c", None),
    ],
)
def test_new_code_follows_the_margin(name, method, source, expected):
    assert answer(name, source, method, "a\nb\n") == expected


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (JAVA, '@T(name = «"n"», b = 1) class A {}', "@T(b = 1) class A {}"),
        (JAVA, '@T(a = 1, name = «"n"», b = 1) class A {}', "@T(a = 1, b = 1) class A {}"),
        (JAVA, '@T(a = 1, b = 2, name = «"n"») class A {}', "@T(a = 1, b = 2) class A {}"),
        (JAVA, '@T(name = «"n"») class A {}', "@T() class A {}"),
        (JAVA, '@T(name = «"n"» + "m") class A {}', None),
        (JAVA, '@T(value = «"n"») class A {}', None),
        (JAVA, '@T(«"n"») class A {}', None),
        (JAVA, 'class A { String name = «"n"»; }', None),
        (PYTHON, "t(name=«'n'», b=1)", "t( b=1)"),
        (PYTHON, "t(\n  description=«'n' + m»,\n  b=1)", "t(\n  b=1)"),
        (PYTHON, "t(name=«'n'» + m)", None),
        (PYTHON, "t(title=«'n'»)", None),
        (PYTHON, "t(«'n'»)", None),
        (PYTHON, "{'name': 1, 'description' : «'n'», 'b': 2}", "{'name': 1,  'b': 2}"),
        (PYTHON, "{**more, 'name': «'n'»}", "{**more, }"),
        (PYTHON, "{'name': («'n'»)}", None),
        (PYTHON, "{'title': «'n'»}", None),
        (PYTHON, "{name: «'n'»}", None),
    ],
)
def test_only_an_optional_attribute_is_removed(name, source, expected):
    assert answer(name, source, "remove_attribute") == expected


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (JAVA, "class A {\n  «@T»\n  int x; }", "class A {\n  int x; }"),
        (JAVA, "class A { void f() { x = «t()»; } }", None),
        (PYTHON, "x = [«t()».u]", None),
        (PYTHON, "x = 'é'; «t()»", "x = 'é'; pass"),
    ],
)
def test_removing_a_declaration(name, source, expected):
    assert answer(name, source, "remove_declaration") == expected


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (JAVA, "«@T(a = 1, b = 2)» class A {}", [("a", "a = 1"), ("b", "b = 2")]),
        (JAVA, "class A { int x = f(«new T(1)»); }", [(None, "1")]),
        (JAVA, "class A { int x = f(«1»); }", None),
        (PYTHON, "«@t(1, b=2)»\ndef f(): ...", [(None, "1"), ("b", "b=2")]),
        (PYTHON, "«t(a=1)»(f)", [("a", "a=1")]),
        (PYTHON, "«t(x for x in y)»", []),
        (PYTHON, "«@t»\ndef f(): ...", None),
    ],
)
def test_attributes(name, source, expected):
    assert answer(name, source, "attributes") == expected


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (JAVA, "class A { String «f»() { if (x) return a; if (y) return null; return b; } }", ["a", "b"]),
        (JAVA, "class A { String «f»() { on(() -> { return a; }); return b; } }", ["b"]),
        (JAVA, "class A { String «f»() { class B { int g() { return a; } } return b; } }", ["b"]),
        (JAVA, "class A { int «f»() { return a; } }", None),
        (JAVA, "class A { «String» f() { return a; } }", None),
        (JAVA, "class A { String f(String «a») { return a; } }", None),
        (PYTHON, "def «f»() -> str:\n if x: return a\n if y: return\n return b", ["a", "b"]),
        (PYTHON, "def «f»(): return a", None),
    ],
)
def test_replies_are_the_handlers_own_strings(name, source, expected):
    assert answer(name, source, "replies") == expected


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (JAVA, 'class go { go go() { return x.go("go"); } } // go', ["go"] * 4),
        (JAVA, "class A {}", []),
        (JAVA, "class go {", None),
        (
            PYTHON,
            "import go\nclass go: 'go'\nasync def go(): x.go\ndef go(): go = go",
            ["go", "go", "go", "x.go", "go", "go", "go"],
        ),
        (PYTHON, "x = 1  # go", []),
        (PYTHON, "go(", None),
    ],
)
def test_mentions_are_in_code(name, source, expected):
    assert answer(name, source, "mentions", "go") == expected


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (JAVA, "class A { @T public int «f»() {} }", "class A { @T public int g() {} }"),
        (JAVA, "class A { @Override int «f»() {} }", None),
        (PYTHON, "def «f»(): f()", "def g(): f()"),
        (PYTHON, "«f» = 1", None),
    ],
)
def test_renaming_a_function(name, source, expected):
    assert answer(name, source, "rename_function", "g") == expected


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (JAVA, "public final class A { public A() {} A a; }", "final class Z { public Z() {} Z a; }"),
        (JAVA, "public class B { public class A {} }", "public class B { public class Z {} }"),
        (JAVA, "record A() {}", None),
        (JAVA, "class A { static void main() {} }", None),
        (JAVA, "class A { class B { class A {} } }", None),
        (PYTHON, "class A: ...\nA()", "class Z: ...\nZ()"),
        (PYTHON, "class A(Model): ...", None),
        (PYTHON, "@dataclass\nclass A: ...", None),
        (PYTHON, "class A: ...\nA = 1", None),
    ],
)
def test_renaming_a_class_at_home(name, source, expected):
    home, _ = opened(name, source)
    assert renamed(home, home) == expected


def renamed(file, home):
    try:
        return shown(file, editor_for(file).rename_class("A", "Z", home))
    except DoesNotFit:
        return None


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("B.java", "public class B { A a; }", "public class B { Z a; }"),
        ("B.java", "class B { class A {} }", None),
        ("B.java", "import p.A; class B {}", None),
        ("far/B.java", "class B { A a; }", None),
        ("far/B.java", "class B {} // A", []),
        ("b.py", "from app.shop.store import A\nA()", "from app.shop.store import Z\nZ()"),
        ("b.py", "from shop import A", "from shop import Z"),
        ("b.py", "from app import A", None),
        ("b.py", "from . import A", None),
        ("b.py", "import A", None),
        ("b.py", "from store import A as B", None),
        ("b.py", "store.A()", None),
        ("b.py", "class A: ...", None),
        ("b.py", "# A", []),
    ],
)
def test_renaming_a_class_elsewhere(name, source, expected):
    home, _ = opened(JAVA if name.endswith(".java") else f"app/{PYTHON}", "")
    assert renamed(opened(name, source)[0], home) == expected


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (JAVA, "import a.b.C;\nimport static a.D.e;\nimport f.*;", {"a.b.C": "import a.b.C;"}),
        (
            PYTHON,
            "from a import B, C as D\nfrom .e import F\nimport g; from h import I",
            {"a.B": "from a import B, C as D"},
        ),
    ],
)
def test_imports_made_one_by_one(name, source, expected):
    file, _ = opened(name, source)
    assert {dotted: file.excerpt(span) for dotted, span in editor_for(file).imports().items()} == expected


@pytest.mark.parametrize(
    ("written", "code", "expected"),
    [
        ("full", "class A { T x = T.y; T.U z; }", "class A { a.b.T x = a.b.T.y; a.b.T.U z; }"),
        ("full", "class A { T x = y.T; c.T z; int b; }", "class A { a.b.T x = y.T; c.T z; int b; }"),
        ("full", "class A { Object x = (List<U, T>) a; }", "class A { Object x = (List<U, a.b.T>) a; }"),
        ("full", "class A {}", []),
        ("full", "class A { T f(int a) {} }", None),
        ("full", "class A { class T {} }", None),
        ("alias", "class A { T x; }", None),
    ],
)
def test_respelling_a_java_import(written, code, expected):
    assert answer(JAVA, f"import a.b.T;\n{code}", "respell_import", "a.b.T", written) == expected


@pytest.mark.parametrize(
    ("written", "code", "expected"),
    [
        ("full", "T(x.T)\nimport a", "import a.b.c\nfrom a.b.c import T\na.b.c.T(x.T)\nimport a"),
        ("alias", "a = T", "from a.b.c import T as mutant_T\nfrom a.b.c import T\na = mutant_T"),
        ("full", "x.T", []),
        ("full", "a = T", None),
        ("full", "import z as a\nT", None),
        ("full", "def f(a): T", None),
        ("alias", "T = T", None),
        ("alias", "def f(T): T", None),
        ("alias", "from z import T\nT", None),
    ],
)
def test_respelling_a_python_import(written, code, expected):
    assert answer(PYTHON, f"from a.b.c import T\n{code}", "respell_import", "a.b.c.T", written) == expected


def test_strings():
    java, python = (editor_for(opened(name, "")[0]) for name in (JAVA, PYTHON))
    assert java.text_block('"a b"') == '"""\n            a b"""'
    assert python.text_block('"a b"') == '"""a b"""'
    for padded in ('" a"', '"a "'):
        with pytest.raises(DoesNotFit):
            java.text_block(padded)
    for source, value in (("«' a'».strip()", " a"), ("«1»", None), ("«x»", None)):
        file, [span] = opened(PYTHON, source)
        assert editor_for(file).value_of(span) == value
