import sys

import pytest
from msgspec import to_builtins

from conformance.languages.library import libraries, library_of, selected
from conformance.model.code import Call, Passed
from conformance.model.origins import Constant, Parameter
from conformance.model.patterns import refuse_malformed
from conformance.source.tree import Tree

HERE = Tree.of({"a.py": "a"}).ending(".py")[0].span(0, 1)
GIVEN, RECEIVER = Parameter("given"), Parameter("receiver")


def call(callee, *positional, first_type="", kind="external", **keywords):
    def passed(value, name=""):
        return Passed(value if value is GIVEN else Constant(value), first_type, name)

    arguments = (*map(passed, positional), *(passed(value, name) for name, value in keywords.items()))
    return Call(kind, callee, HERE, arguments, RECEIVER)


def texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from texts([each for key, each in value.items() if key not in ("text", "anchors")])  # regexes
    elif isinstance(value, list | tuple):
        for each in value:
            yield from texts(each)


@pytest.mark.parametrize("library", libraries())
def test_every_pattern_is_well_formed(library):
    found = tuple(texts(to_builtins(library)))
    refuse_malformed(found)
    assert found


def test_the_standard_modules_do_not_depend_on_the_running_python():
    names = library_of("python").standard_modules
    assert {"cgi", "annotationlib"} <= names  # one left in 3.13, the other came in 3.14
    assert {it for it in sys.stdlib_module_names if not it.startswith("_")} <= names
    assert not library_of("java").standard_modules


@pytest.mark.parametrize(
    ("language", "made", "expected"),
    [
        ("python", call("builtins.open", "a"), {"reads"}),
        ("python", call("builtins.open", "a", "rb"), {"reads"}),
        ("python", call("builtins.open", "a", mode="r+"), {"writes"}),
        ("python", call("builtins.open", "a", GIVEN), set()),
        ("python", call("tarfile.open", "a", "r:xz"), {"reads"}),
        ("python", call("pathlib.Path.open", "w"), {"writes"}),
        ("python", call("pathlib.Path.unlink"), {"deletes"}),
        ("python", call("unlink", kind="unresolved"), set()),
        ("python", call("os.remove", "a", kind="project"), set()),
        ("python", call("pandas.DataFrame.to_csv"), set()),
        ("python", call("pandas.DataFrame.to_csv", "a", first_type="builtins.str"), {"writes"}),
        ("python", call("sqlite3.connect", "a"), set()),
        ("python", call("sqlite3.connect.cursor.execute", "a"), {"runs-sql"}),
        ("python", call("sqlalchemy.orm.Session.delete", GIVEN), {"runs-sql", "deletes"}),
        ("python", call("httpx.AsyncClient.post", "a"), set()),
        ("python", call("httpx.Client.post", "a"), {"blocks"}),
        ("python", call("httpx.Client.delete", "a"), {"deletes", "blocks"}),
        ("java", call("java.nio.file.Files.newBufferedReader", GIVEN), {"reads"}),
        ("java", call("java.nio.file.Files.deleteIfExists", GIVEN), {"deletes"}),
        ("java", call("java.io.RandomAccessFile.new", "a", "rw"), {"writes"}),
        ("java", call("java.io.PrintWriter.new", GIVEN, first_type="java.io.StringWriter"), set()),
        ("java", call("java.lang.ProcessBuilder.start"), {"starts-process"}),
        ("java", call("java.lang.System.out.println", "a"), {"prints"}),
    ],
)
def test_effects_are_those_that_are_certain(language, made, expected):
    assert library_of(language).effects(made) == expected


@pytest.mark.parametrize(
    ("made", "expected"),
    [
        (call("os.system", GIVEN), True),
        (call("subprocess.run", GIVEN), False),
        (call("subprocess.run", args=GIVEN, shell=True), True),
        (call("subprocess.run", GIVEN, shell=False), False),
        (call("subprocess.run", GIVEN, shell=GIVEN), False),
        (call("anyio.run_process", GIVEN, first_type="builtins.str"), True),
        (call("anyio.run_process", GIVEN, first_type="builtins.list"), False),
    ],
)
def test_a_command_and_its_shell(made, expected):
    rows = library_of("python").rows(made)
    assert {it for row in rows for it in selected(made, row.target)} == {GIVEN}
    assert any(row.uses_shell(made) for row in rows) is expected


@pytest.mark.parametrize(
    ("language", "made", "expected"),
    [
        ("python", call("os.getenv", "A", default=GIVEN), [GIVEN]),
        ("python", call("os.getenv.strip", "/"), [RECEIVER]),
        ("python", call("get", "key", GIVEN, kind="unresolved"), [RECEIVER, GIVEN]),
        ("python", call("requests.get", GIVEN), []),
        ("python", call("shlex.join", GIVEN), []),
        ("python", call("sqlite3.connect", GIVEN), []),
        ("java", call("java.util.Optional.orElse", GIVEN), [RECEIVER, GIVEN]),
        ("java", call("java.nio.file.Path.getFileName"), []),
    ],
)
def test_what_a_result_holds(language, made, expected):
    carrier = library_of(language).carrier(made)
    assert (selected(made, carrier.of) if carrier else []) == expected
