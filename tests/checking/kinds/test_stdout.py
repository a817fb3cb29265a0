import pytest
from msgspec.structs import replace

from conformance.checking.kinds.stdout import QuietStdout
from conformance.model.code import Call, Entry
from conformance.model.facts import Transport
from tests.checking.kinds.expecting import doubts, fails, line, passes, seen, unread
from tests.checking.support import BROKEN, code

KIND = QuietStdout(writers=("log.out",))
STDIO = Transport(kind="stdio", certain=True)
PRINT = Call("external", "print", line(7), effects=("prints",))
HELPER = Call("project", "store.find", line(3))


def judged(functions, *entries, transport=STDIO, **facts):
    return seen(KIND, code=code({"adapter.handle": []} | functions, *entries), transport=transport, **facts)


def test_each_place_that_writes_is_reported_once():
    calls = [
        Call("external", "log.out", line(9)),
        Call("external", "print", line(8), possible_effects=("prints",)),
        Call("external", "maybe", line(7), possible_effects=("prints",)),
        PRINT,
        replace(PRINT, callee="later"),
        Call("external", "quiet", line(6)),
    ]
    assert judged({"adapter.handle": calls}) == [
        fails("", 7, callee="print"),
        doubts("stdout", "'print'", 8),
        fails("", 9, callee="log.out"),
    ]


@pytest.mark.parametrize(
    ("changes", "with_write", "without"),
    [
        ({}, [fails("", 7, callee="print")], [passes()]),
        ({"certain": False}, [doubts("stdout", "'print'", 7)], []),
        ({"diverts_stdout": "perhaps"}, [doubts("stdout", "'print'", 7)], []),
        ({"diverts_stdout": "while-serving"}, [passes()], [passes()]),
        ({"diverts_stdout": "always"}, [], []),
        ({"kind": "http"}, [], []),
    ],
)
def test_the_transport_decides_whether_a_handlers_write_matters(changes, with_write, without):
    transport = replace(STDIO, **changes)
    assert judged({"adapter.handle": [PRINT]}, transport=transport) == with_write
    assert judged({}, transport=transport) == without


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, "fail"),
        ({"conditional": True}, "fail"),
        ({"contained": ("prints",)}, "pass"),
        ({"earlier": True}, "pass"),
    ],
)
def test_what_a_handler_reaches(changes, status):
    [found] = judged({"adapter.handle": [replace(HELPER, **changes)], "store.find": [PRINT]})
    assert found[1] == status


@pytest.mark.parametrize(
    ("role", "plain", "in_a_branch"),
    [("start-up", "fail", "fail"), ("command", "fail", "pass"), ("other", "pass", "pass")],
)
def test_what_runs_before_serving_counts_even_if_the_stream_is_diverted_later(role, plain, in_a_branch):
    def status(*calls):
        functions = {"app.main": calls, "store.find": [PRINT]}
        transport = replace(STDIO, diverts_stdout="while-serving")
        return judged(functions, Entry("app.main", role), transport=transport)[0][1]

    for call in (PRINT, HELPER):
        assert (status(call), status(replace(call, conditional=True))) == (plain, in_a_branch)


def test_unread_code_keeps_a_server_from_passing():
    assert judged({}, problems=(BROKEN,)) == [unread()]


def test_a_malformed_writer_is_refused():
    with pytest.raises(ValueError, match="not a valid name pattern"):
        QuietStdout(writers=("a{",))
