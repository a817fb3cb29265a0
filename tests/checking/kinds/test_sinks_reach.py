"""Which code the rules about sinks follow, and how often they report what they find."""

import pytest

from tests.checking.kinds.flows import accused, faults
from tests.languages.python.support import server_of

LOW_LEVEL = """
import sqlite3
from pathlib import Path
from urllib.parse import urlparse
from mcp.server import Server
from mcp.types import Resource
app = Server("shop")
db = sqlite3.connect("a.db")
@app.list_resources()
async def listed():
    return [Resource(uri="db://a", name="a"), Resource(uri="db://b", name="b")]
@app.read_resource()
async def read(uri):
    {}
    return db.execute(f"SELECT * FROM {{table}}").fetchall()
"""
TOOL = """
import os
from pathlib import Path
{}
@mcp.tool()
def find(x: str):
    {}
"""


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("table = str(uri)[5:].split('/')[0]", 1),
        ("assert str(uri).startswith('db://'); table = str(uri).replace('db://', '')", 1),
        ("assert uri.scheme == 'db'; table = uri.host", 1),
        ("it = urlparse(str(uri)); assert it.scheme == 'db'; table = it.path.lstrip('/')", 1),
        ("table = str(uri)[5:]; assert table in ('a', 'b')", 0),
        ("table = uri.host; assert table.isidentifier()", 0),
        ("table = {'db://a': 'a'}[str(uri)]", 0),
        ("table = 'a'; (Path('notes') / uri.path).read_text()", 0),
    ],
)
def test_the_uri_of_a_low_level_handler_is_followed_once(body, found):
    assert [it.values["argument"] for it in faults(server_of(LOW_LEVEL.format(body), head=""))] == [
        "'uri'"
    ] * found


def test_a_routed_resource_is_not_given_any_uri():
    above = "@mcp.resource('db://a')\ndef read(uri='db://a'):\n    os.system(f'ls {uri}')"
    assert accused(server_of(TOOL.format(above, "pass"))) == []


def test_a_sink_is_reported_once_for_an_argument_whatever_the_folder():
    body = "(Path('a' if os.environ else 'b') / x).read_text()\n    (Path('c') / x).unlink()"
    first, second = faults(server_of(TOOL.format("", body)))
    assert second.location.line == first.location.line + 1


def test_a_text_is_reported_once_whichever_sink_takes_it():
    body = "os.system(f'ls {x}') if os.environ else os.popen(f'ls {x}')"
    assert accused(server_of(TOOL.format("", body))) == ["shell find.x"]


def test_helpers_that_lead_to_no_sink_do_not_use_up_the_limit():
    def helper(depth):
        return f"def f{depth}(it):\n" + "".join(f"    f{depth + 1}(it + '{n}')\n" for n in range(6))

    above = "".join(map(helper, range(6))) + "def f6(it): print(it)"
    assert faults(server_of(TOOL.format(above, "f0(x); os.system('ls')"))) == []


@pytest.mark.parametrize(("first", "found"), [("", 1), ("check(x); ", 0)])
def test_an_argument_is_followed_through_a_field_and_its_getter(first, found):
    above = """
def check(it): assert it.isalnum()
def keep(it):
    global KEPT
    KEPT = it
def kept(): return KEPT
def use(): os.system(f"ls {kept()}")
KEPT = ""
"""
    assert len(faults(server_of(TOOL.format(above, f"{first}keep(x); use()")))) == found


@pytest.mark.parametrize(
    "body",
    [
        "box.kept = it",
        "box.kept += it",
        "box.other, box.kept = 0, it",
        "for box.kept in [it]: pass",
        "box.keep(it)",
        "box.kept = it\n    def unused(): pass",
    ],
)
def test_a_helper_that_leads_to_no_sink_may_leave_an_argument_in_an_attribute(body):
    above = f"""
class Box:
    def keep(self, it): self.kept = it
box = Box()
def keep(it):
    {body}
def use(): os.system(f"ls {{box.kept}}")
"""
    assert accused(server_of(TOOL.format(above, "keep(x); use()"))) == ["shell find.x"]


def test_a_new_object_takes_an_argument_to_the_sink_in_its_method():
    above = """
class Job:
    def __init__(self, it): self.line = f"ls {it}"
    def start(self): os.system(self.line)
"""
    assert accused(server_of(TOOL.format(above, "Job(x).start()"))) == ["shell find.x"]
