"""Every field of what the kinds observe about declarations, files and manifests."""

import pytest
from msgspec.structs import replace

from conformance.checking.kinds.base import Requirements, quoted
from conformance.checking.kinds.invisible import Visible
from conformance.checking.kinds.presence import AtLeastOne, Required
from conformance.checking.kinds.project import DependencyDeclared, Parses
from conformance.checking.kinds.templates import UriBinding
from conformance.checking.kinds.texts import Informative, MaxLength, Pattern
from conformance.checking.kinds.unique import UniqueName
from conformance.checking.kinds.versions import Change, VersionRange
from conformance.model.facts import Binding, Dependency, Problem, Requirement, SdkUse, Unknown
from conformance.model.spans import Span
from tests.checking.kinds.expecting import ASKED, asked, doubts, fails, line, on, passes, seen, slot, unread
from tests.checking.kinds.observing import argument, prompt, shipped_rule
from tests.checking.support import AT, BROKEN, resource, tool


def test_a_quotation_is_one_line_of_a_hundred_characters_at_most():
    assert quoted("a  b") == "'a  b'"
    assert quoted(" a\n  b") == "'a b'"
    assert quoted("x" * 100) == f"'{'x' * 100}'"
    assert quoted("x" * 101) == f"'{'x' * 99}…'"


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


@pytest.mark.parametrize(
    ("name", "case", "value", "respelled"),
    [
        ("goFar", "", "goFar", "go_far"),
        ("a2B", "", "a2B", "a2_b"),
        ("2go", "", "2go", "find_service"),
        ("検索", "", "検索", "find_service"),
        ("", "", "", "find_service"),
        ("walk", "prefixed", "my_walk", "my_walk"),
    ],
)
def test_a_name_that_breaks_a_pattern(name, case, value, respelled):
    kind = Pattern(field="name", pattern="[a-z_]{1,6}", prefix="my_")
    values = {"value": f"'{value}'", "snake_case": f"'{respelled}'", "length": str(len(value))}
    assert seen(
        kind, "tool", tools=(on(7, tool(name, name_slot=slot(3))), tool("go"), on(9, tool(ASKED)))
    ) == [
        fails(case, 7, "tool#0", pattern="[a-z_]{1,6}", prefix="'my_'", **values),
        passes("tool#1"),
        asked(9, "tool#2"),
    ]


def described(*texts):
    return tuple(tool(description=text, description_slot=slot(7)) for text in texts)


def test_a_text_that_is_too_long():
    assert seen(MaxLength(max_characters=3), "tool", tools=described("abc", "abcd", None, ASKED)) == [
        passes("tool#0"),
        fails("", 7, "tool#1", length="4", max_characters="3", excess="'d'"),
        passes("tool#2"),
        asked(7, "tool#3"),
    ]


def test_a_text_that_says_too_little():
    missing = on(9, tool(description=None, description_slot=slot(7, "absent")))
    assert seen(
        Informative(min_columns=7),
        "tool",
        tools=(*described(" 検  b\n", "handle", "abc def", ASKED), missing),
    ) == [
        fails("short", 7, "tool#0", value="'検 b'", columns="4", min_columns="7"),
        fails("name", 7, "tool#1", value="'handle'", columns="6", min_columns="7"),
        passes("tool#2"),
        asked(7, "tool#3"),
        fails("missing", 9, "tool#4", value="''", columns="0", min_columns="7"),
    ]


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("tool", [passes("tool#0")]),
        ("prompt", [passes("prompt#0")]),
        ("argument", [asked(7, "tool#0/?"), passes("prompt#0/0")]),
        ("resource", [passes(f"resource#{rank}") for rank in range(4)]),
        ("template", [passes("resource#0"), asked(8, "resource#2")]),
    ],
)
def test_the_owners_of_a_text(subject, expected):
    fixed = resource("a://b", is_template=False)
    facts = {
        "tools": (on(7, tool(arguments=ASKED)),),
        "resources": (
            resource(),
            fixed,
            on(8, fixed, uri=ASKED),
            replace(fixed, uri=ASKED, uri_decides_kind=False),
        ),
        "prompts": (prompt(arguments=(argument(),)),),
    }
    assert seen(MaxLength(max_characters=99), subject, **facts) == expected


def test_hidden_characters_are_named_and_shown_in_their_context():
    long = "a" * 21 + "\u200b\u200b\x01\u2060" + "b" * 21
    tools = (
        on(9, tool("\u200b\x01\x02\x03go")),
        *described(long),
        on(8, tool(ASKED, description=Unknown())),
        tool(),
    )
    assert seen(Visible(), "tool", tools=tools) == [
        fails(
            "name",
            9,
            "tool#0",
            characters="U+200B ZERO WIDTH SPACE, U+0001, U+0002, …",
            count="4",
            context="'<U+200B>go'",
        ),
        fails(
            "",
            7,
            "tool#1",
            characters="U+200B ZERO WIDTH SPACE, U+0001, U+2060 WORD JOINER",
            count="4",
            context=f"'{'a' * 20}<U+200B>{'b' * 20}'",
        ),
        asked(8, "tool#2"),
        passes("tool#3"),
    ]


def test_namesakes_point_at_each_other():
    tools = (
        *(on(number, tool("a")) for number in (3, 4, 5)),
        tool("a", presence="conditional"),
        tool("a", presence="off"),
        tool(ASKED),
    )
    assert seen(UniqueName(), "tool", tools=tools) == [
        fails(key="tool#0", value="'a'", others="server.py:4, server.py:5"),
        fails(key="tool#1", value="'a'", others="server.py:3, server.py:5"),
        fails(key="tool#2", value="'a'", others="server.py:3, server.py:4"),
        doubts("conditional", "'a'", key="tool#3"),
        asked(key="tool#5"),
    ]


@pytest.mark.parametrize(
    ("is_template", "binding", "case", "values"),
    [
        (True, {"invalid_expressions": ("{a b}", "{}")}, "invalid", ("", "", "'{a b}', '{}'")),
        (False, {"invalid_expressions": ("{}",), "parameters": ("p",)}, "invalid", ("", "'p'", "'{}'")),
        (False, {"parameters": ("p",)}, "fixed", ("", "'p'", "")),
        (True, {"variables": ()}, "no-variable", ("", "", "")),
        (True, {"unmatched_variables": ("v",)}, "variables", ("'v'", "", "")),
        (True, {"parameters": ("v", "p"), "unmatched_parameters": ("p",)}, "parameters", ("", "'p'", "")),
        (True, {"unmatched_variables": ("v",), "unmatched_parameters": ("p",)}, "", ("'v'", "'p'", "")),
    ],
)
def test_a_uri_that_disagrees_with_its_handler(is_template, binding, case, values):
    item = resource(
        is_template=is_template, binding=Binding(**{"variables": ("v",)} | binding), uri_slot=slot(7)
    )
    named = dict(zip(("variables", "parameters", "expressions"), values, strict=True))
    assert seen(UriBinding(), resources=(item,)) == [fails(case, 7, "resource#0", **named)]


def test_an_unknown_binding_matters_unless_the_resource_is_fixed_and_has_no_handler():
    inert = resource(is_template=False, handler=None, binding=ASKED, uri_slot=slot(7))
    changes = (
        {},
        {"is_template": True},
        {"uri": Unknown()},
        {"handler": tool().handler},
        {"binding": Binding(invalid_expressions=("{}",))},
    )
    assert seen(UriBinding(), resources=(*(replace(inert, **each) for each in changes), resource())) == [
        *(asked(7, f"resource#{rank}") for rank in (1, 2, 3)),
        passes("resource#5"),
    ]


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


def removed(declared):
    return fails("", 7, name="sdk.Old", declared=declared, version="2")


def added(declared):
    return fails("added", 8, name="sdk.New", declared=declared, version="2")


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ([("sdk", "")], [removed("'sdk'"), added("'sdk'")]),
        ([("other", ""), ("sdk", ">=2")], [removed("'sdk >=2'"), passes()]),
        ([("sdk", ">=1"), ("sdk", "<2")], [passes(), added("'sdk >=1'")]),
        ([("sdk", ""), ("bundle", "")], []),
        ([("other", "")], []),
    ],
)
def test_a_range_across_a_change(declared, expected):
    change = Change(
        dependency=("sdk",),
        version="2",
        added=("sdk.New",),
        removed=("sdk.Old",),
        unless_declared=("bundle",),
    )
    dependencies = tuple(Dependency(name=name, version=version, location=AT) for name, version in declared)
    facts = {
        "requirement": Requirement(expected="sdk", manifest=AT, declared=dependencies),
        "sdk_uses": (SdkUse("sdk.Old", line(7)), SdkUse("sdk.New", line(8))),
    }
    assert seen(VersionRange(changes=(change,)), **facts) == expected


def test_an_identity_that_cannot_be_read():
    tools = (
        tool(arguments=ASKED),
        tool(arguments=(argument(description=ASKED),)),
        tool(description=ASKED, arguments=(argument("user_id"), argument())),
    )
    assert seen(shipped_rule("identity-argument").check, tools=tools) == [
        asked(key="tool#0/?"),
        asked(key="tool#1/0"),
        asked(key="tool#2/0"),
        passes("tool#2/1"),
    ]


def test_a_description_that_repeats_the_uri_says_nothing():
    item = on(7, resource("shop://stock", description="Shop stock"))
    assert seen(Informative(min_columns=0), "resource", resources=(item,)) == [
        fails("name", 7, "resource#0", value="'Shop stock'", columns="10", min_columns="0")
    ]
