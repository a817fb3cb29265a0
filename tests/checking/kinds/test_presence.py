import pytest
from msgspec.structs import replace

from conformance.checking.kinds.base import Requirements
from conformance.checking.kinds.presence import AtLeastOne, Required
from conformance.model.facts import Binding, Problem, Unknown
from conformance.model.spans import Span
from tests.checking.kinds.expecting import ASKED, asked, doubts, fails, on, passes, seen, unread
from tests.checking.kinds.observing import argument, prompt
from tests.checking.support import BROKEN, resource, tool

FIND, NEAR = "required:tool:find_it", on(7, tool("Find-It"))


@pytest.mark.parametrize(
    ("tools", "expected"),
    [
        ([tool("find_it", presence="off"), tool("find_it")], passes(FIND)),
        ([on(7, tool("find_it", presence="conditional"))], doubts("conditional", "'find_it'", 7, FIND)),
        ([on(7, tool(ASKED))], asked(7, FIND)),
        ([on(7, tool(Unknown()))], doubts("unknown", "", 7, FIND)),
        ([on(7, tool("find_it", presence="off"))], fails("off", 7, FIND)),
        ([tool("a"), NEAR, tool("findit")], fails("near", 7, FIND, names="'Find-It', 'findit'")),
        ([], fails("none", None, FIND, names="")),
        ([*map(tool, "abcdefgh")], fails("", None, FIND, names="'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'")),
        ([*map(tool, "abcdefghi")], fails("", None, FIND, names="'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', …")),
    ],
)
def test_a_required_tool(tools, expected):
    assert seen(Required(), tools_needed=("find_it",), tools=tuple(tools)) == [expected]


KEY = "required:argument:go.key"


@pytest.mark.parametrize(
    ("tools", "expected"),
    [
        ([tool("other"), tool("go", presence="off"), tool("go", arguments=(argument(),))], passes(KEY)),
        (
            [on(7, tool("go", arguments=(argument("a"), argument("b"))))],
            fails("argument", 7, KEY, names="['a', 'b']"),
        ),
        ([], fails("argument", None, KEY, names="[]")),
        ([on(7, tool("go", arguments=ASKED))], asked(7, KEY)),
        ([on(7, tool(ASKED))], asked(7, KEY)),
    ],
)
def test_a_required_argument(tools, expected):
    needed = Requirements(arguments={"go": ("key", "key")})
    assert seen(Required(), needed=needed, tools=tuple(tools)) == [expected]


def test_required_templates_and_prompts():
    needed = Requirements(templates=("service://{name}", "a://{b}"), prompts=("draft", "other"))
    assert seen(Required(), needed=needed, prompts=(prompt(),)) == [
        passes("required:template:service://{name}"),
        fails("template", key="required:template:a://{b}", names="['service://{name}']"),
        passes("required:prompt:draft"),
        fails("prompt", key="required:prompt:other", names="['draft']"),
    ]
    assert seen(Required(), tools_needed=("find_it",), problems=(BROKEN,)) == [unread(FIND)]


PLAIN = on(7, resource("a://b", binding=Binding()))


@pytest.mark.parametrize(
    ("of", "facts", "expected"),
    [
        ("template", {}, passes()),
        ("template", {"resources": ()}, fails()),
        ("template", {"resources": (), "problems": (BROKEN,)}, unread()),
        ("template", {"resources": (PLAIN,)}, fails("no-variable", 7, names="'a://b'")),
        ("template", {"resources": (PLAIN,), "problems": (BROKEN,)}, unread()),
        (
            "template",
            {"resources": (replace(PLAIN, binding=ASKED),)},
            fails("no-variable", 7, names="'a://b'"),
        ),
        ("template", {"resources": (on(7, resource(binding=ASKED)),)}, asked(7)),
        ("template", {"resources": (replace(PLAIN, uri=ASKED),)}, asked(7)),
        ("tool", {"tools": (on(7, tool(ASKED, handler=None)),)}, asked(7)),
        ("tool", {"tools": (tool(ASKED),)}, passes()),
        ("tool", {"tools": (tool(handler=None),)}, passes()),
        (
            "prompt",
            {"prompts": (on(7, prompt(presence="conditional")),)},
            doubts("conditional", "'draft'", 7),
        ),
        ("tool", {"tools": (), "problems": (Problem("syntax", "", Span("pom.xml")),)}, fails()),
        (
            "tool",
            {"tools": (), "problems": (Problem("syntax", "", Span("A.java")),)},
            doubts("unread", "A.java"),
        ),
        ("tool", {"tools": (), "problems": (Problem("limit", "", Span("src")),)}, doubts("unread", "src")),
    ],
)
def test_at_least_one(of, facts, expected):
    assert seen(AtLeastOne(of=of), **facts) == [expected]
