import pytest

from conformance.model.code import Call, Passed
from conformance.model.origins import Constant
from tests.checking.kinds.expecting import fails, line, passes, seen, unread
from tests.checking.kinds.observing import shipped_rule
from tests.checking.support import BROKEN, code


def opening(*texts, callee="builtins.open", on=None, **facts):
    given = tuple(Passed(Constant(text)) for text in texts)
    call = Call("external", callee, line(7), given, on and Constant(on))
    return seen(shipped_rule("absolute-data-path").check, code=code({"adapter.handle": [call]}), **facts)


@pytest.mark.parametrize(
    "path",
    ["/home/x/a", "/Users/x/a", "C:\\Users\\x", "d:/tp/a", "file:///home/x/a", "jdbc:sqlite:/home/x/a.db"],
)
def test_personal_paths(path):
    assert opening(path, "r") == [fails("", 7, path=f"'{path}'", callee="builtins.open")]
    assert opening(path, callee="sqlite3.connect")[0][1] == "fail"
    assert opening("a", callee="pathlib.Path.write_text", on=path)[0][1] == "fail"
    assert opening(path, callee="pathlib.Path.write_text", on="a") == [passes()]
    assert opening(path, callee="sqlite3.connect.execute") == [passes()]
    assert opening(path, callee="httpx.get") == opening(path, callee="other.call") == [passes()]


@pytest.mark.parametrize(
    "path",
    ["/etc/a", "/data/home/x", "home/x/a", "/home/app/a", "/Users/SHARED/a", "C:\\WINDOWS\\a", "/home/"],
)
def test_system_paths(path):
    assert opening(path) == [passes()]
    assert opening(path, problems=(BROKEN,)) == [unread()]
