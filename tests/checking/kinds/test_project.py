import pytest

from conformance.checking.kinds.project import DependencyDeclared, Parses
from conformance.model.facts import Dependency, Problem, Requirement
from conformance.model.spans import Span
from tests.checking.kinds.expecting import ASKED, asked, fails, line, passes, seen
from tests.checking.support import AT


def test_each_file_is_judged_once():
    problem = Problem("fence", "a fence", Span("other.py", 7))
    assert seen(Parses(), sources=("server.py", "other.py"), problems=(problem, problem)) == [
        passes("file:server.py"),
        fails("fence", 7, "file:other.py", detail="a fence"),
    ]


@pytest.mark.parametrize(
    ("manifest", "declared", "expected"),
    [
        (line(7), (), fails("", 7, dependency="sdk")),
        (None, (), fails("no-manifest", dependency="sdk")),
        (line(7), ASKED, asked(7)),
        (line(7), (Dependency(name="sdk", location=AT),), passes()),
    ],
)
def test_the_dependency(manifest, declared, expected):
    requirement = Requirement(expected="sdk", manifest=manifest, declared=declared)
    assert seen(DependencyDeclared(), requirement=requirement) == [expected]
