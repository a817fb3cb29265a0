"""Each kind of edit, as a user's own operator would ask for it: the lines that it writes, and where."""

import pytest
from msgspec.structs import replace

from conformance.edit.editor import DoesNotFit
from conformance.languages import read
from conformance.model.facts import Reading, Unknown
from conformance.mutation import operators as kinds
from conformance.mutation.edits import edits_at
from conformance.mutation.sites import find_sites
from conformance.mutation.survey import Survey
from conformance.mutation.text_edits import fill, literal
from conformance.source.tree import Tree

HEAD = "from fastmcp import FastMCP\nmcp = FastMCP('shop')\n"
BARE = "@mcp.tool\ndef go(): ..."
NAMED = "@mcp.tool(name='go_far')\ndef go(): ..."
DESCRIBED = "@mcp.tool(description='Walks')\ndef go(): ..."
ARGS = 'def go(key: str):\n  """Walks.\n\n  Args:\n    key: Which\n  """'
SHARED = "T = 'Walks'\ndef a(): ...\ndef b(): ...\nfor f in (a, b): mcp.tool(f, description='Walks')"
TWICE = "def go():\n  'Walks'\nmcp.tool(go, name='a')\nmcp.tool(go, name='b')"
FIELD = "from pydantic import Field\n@mcp.tool\ndef go(key: str = Field(description='Which')):\n  "
SHOP = """class Shop: ...
@mcp.tool
def find(key: str): ...
@mcp.tool
def order(): ...
@mcp.resource('a://all', name='all')
def every(): ...
@mcp.resource('a://{key}', name='one')
def single(key: str): ...
@mcp.prompt
def draft(topic: str): ...
"""


def results(source, subject, edit, *also, rule=None, **others):
    """The source after the edit, for each site that it fits."""
    tree = Tree.of({"server.py": HEAD + source} | {f"{name}.py": text for name, text in others.items()})
    reading = read(tree)
    operator = kinds.Operator(id="own", summary="", subject=subject, edit=edit, also=also, rule=rule)
    sites = list(find_sites(subject, reading.servers[0], (), tree))
    assert sites
    found = (edits_at(site, operator, Survey(tree, reading)) for site in sites)
    return [tree.edited(edits).files["server.py"].text.removeprefix(HEAD) for edits in found if edits]


def name(value="$text", **fields):
    return kinds.SetText(field="name", value=value, **fields)


def text(value="$text", **fields):
    return kinds.SetText(field="description", value=value, **fields)


def insert(**snippet):
    return kinds.InsertCode(code={"python": kinds.Snippet(**snippet)})


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ("file", [("file", "server.py", 1, [])]),
        ("tool", [("tool", "find", 5, ["find"]), ("tool", "order", 7, ["order"])]),
        ("optional-tool", [("tool", "order", 7, ["order"])]),
        ("required-tool", [("required", "find", 5, ["find"])]),
        ("prompt", [("prompt", "draft", 13, ["draft"])]),
        ("template", [("resource", "a://{key}", 10, ["one"])]),
        ("resource", [("resource", "a://all", 8, ["all"]), ("resource", "a://{key}", 10, ["one"])]),
        ("argument", [("argument", "find.key", 5, ["key"]), ("argument", "draft.topic", 13, ["topic"])]),
        ("import", [("file", "fastmcp.FastMCP", 1, [])]),
        ("adapter", [("adapter", "server", 5, ["find"])]),
        ("all-tools", [("server", "shop", 2, ["find", "order"])]),
        ("all-templates", [("server", "shop", 2, ["one"])]),
        ("all-handlers", [("server", "shop", 2, ["find", "order", "all", "one", "draft"])]),
        ("dependency", [("server", "fastmcp", 2, [])]),
    ],
)
def test_sites(choice, expected):
    tree = Tree.of({"server.py": HEAD + SHOP, "requirements.txt": "httpx\nfastmcp\n"})
    [server] = read(tree).servers
    sites = list(find_sites(choice, server, ("find", "absent"), tree))
    assert all(site.server is server for site in sites)
    assert [
        (site.subject.kind, site.label, site.location.line, [part.name for part in site.parts])
        for site in sites
    ] == expected


@pytest.mark.parametrize("choice", ["handler", "adapter-handler"])
def test_every_served_handler_is_a_site(choice):
    tree = Tree.of({"server.py": HEAD + SHOP})
    [server] = read(tree).servers
    server = replace(server, tools=(server.tools[0], replace(server.tools[1], presence="off")))
    sites = find_sites(choice, server, (), tree)
    assert [site.parts[0].name for site in sites] == ["find", "all", "one", "draft"]


def test_placeholders():
    every = "$text $camel $pascal $kebab $name $words [$sibling]"
    assert fill(every, "go_far.awayNow", "my_tool") == (
        "go_far.awayNow goFarAwayNow GoFarAwayNow go-far.awayNow my_tool my tool []"
    )
    assert fill("$text", "a", Unknown()) == "a"
    for value in ("$name", "$words"):
        with pytest.raises(DoesNotFit):
            fill(value, "a", Unknown())
    assert literal('é"\n') == '"é\\"\\n"'


@pytest.mark.parametrize(
    ("source", "edit", "old", "new"),
    [
        (NAMED, name("$camel"), "'go_far'", '"goFar"'),
        (NAMED, name("<$text>", pattern="[aeiou]", repeat=2), "'go_far'", '"g<o><o>_far"'),
        (BARE, name("${text}_on"), "tool", 'tool(name="go_on")'),
        (DESCRIBED, text("$name: $text"), "'Walks'", '"go: Walks"'),
        (DESCRIBED, text(written="concatenation"), "'Walks'", '("Wa" + "lks")'),
        (DESCRIBED, text(written="text-block"), "'Walks'", '"""Walks"""'),
        (
            DESCRIBED,
            kinds.ExtractConstant(field="description"),
            "@mcp.tool(description='Walks')",
            'MUTANT_DESCRIPTION = "Walks"\n\n\n@mcp.tool(description=MUTANT_DESCRIPTION)',
        ),
        ("@mcp.tool\ndef go(): 'Walks'", text("$text!"), "'Walks'", '"Walks!"'),
        (NAMED + "\n@mcp.prompt\ndef run(): ...", name("run"), "'go_far'", '"run"'),
        (NAMED + "\nX = 'go_far'", name(written="concatenation"), "='go_far'", '=("go_" + "far")'),
        (DESCRIBED + "\nX = 'Walks'", text("Runs"), "='Walks'", '="Runs"'),
        (DESCRIBED, kinds.RemoveDescription(), "description='Walks'", ""),
        ("@mcp.tool\ndef go(): 'Walks'", kinds.RemoveDescription(), "'Walks'", "pass"),
        (
            "T = 'W'\n@mcp.tool(description=T + T)\ndef go(): ...",
            kinds.RemoveDescription(),
            "description=T + T",
            "",
        ),
        (NAMED, kinds.RenameHandler(value="do_$text"), "go()", "do_go_far()"),
        (BARE, kinds.RenameHandler(value="do_$name"), "\ndef go", '(name="go")\ndef do_go'),
        (BARE, kinds.RenameHandler(value="$pascal", public_name="follows"), "go", "Go"),
        (
            NAMED,
            kinds.RenameHandler(value="$camel", public_name="follows"),
            "name='go_far')\ndef go",
            ")\ndef goFar",
        ),
        (NAMED + "\ngo()", kinds.RenameHandler(value="go", public_name="follows"), "name='go_far'", ""),
        ("@mcp.tool(name='go')\ndef go(): ...", kinds.RenameHandler(value="run"), "go()", "run()"),
        (
            "@mcp.tool('a', title='b', tags={}, meta={})\ndef go(): ...",
            kinds.ReorderAttributes(),
            "title='b', tags={}, meta={}",
            "meta={}, tags={}, title='b'",
        ),
        (NAMED, kinds.Reformat(), "name='go_far'", "\n\n          name='go_far' "),
        (BARE, kinds.Remove(), "@mcp.tool\n", ""),
        (BARE, kinds.ReplaceBody(code={"python": "stub()"}), "...", "stub()"),
        (
            NAMED,
            insert(member="$FRESH = '$name $fresh'", needs="fastmcp"),
            "@",
            "MUTANT = 'go_far mutant'\n\n\n@",
        ),
        (
            "@mcp.tool\ndef go() -> str:\n  return 'a'",
            insert(statement="$fresh = 1", reply=" f($value, $fresh)\n"),
            "return 'a'",
            "mutant = 1\n  return f('a', mutant)",
        ),
    ],
)
def test_what_a_harmless_edit_writes(source, edit, old, new):
    assert results(source, "tool", edit) == [source.replace(old, new)]


@pytest.mark.parametrize(
    ("source", "edit"),
    [
        (NAMED, name()),
        (NAMED, name("x", pattern="absent")),
        (NAMED, name("$sibling")),
        (BARE, text(written="constant")),
        (BARE, kinds.RemoveDescription()),
        ("@mcp.tool\ndef go(): 'Walks'", text(written="concatenation")),
        ("@mcp.tool(name=ask())\ndef go(): ...", name("x")),
        ("@mcp.tool(name=ask())\ndef go(): ...", insert(statement="'$name'")),
        (TWICE, kinds.RemoveDescription()),
        (TWICE, kinds.RenameHandler(value="run")),
        ("def go(): ...\nmcp.tool(go, name='a')", kinds.RenameHandler(value="run")),
        ("def go(): ...\nmcp.tool(go, name='a')", kinds.RenameHandler(value="go", public_name="follows")),
        (NAMED, kinds.RenameHandler(value="$kebab")),
        (NAMED, kinds.RenameHandler(value="$text")),
        (NAMED, kinds.RenameHandler(value="mcp")),
        (NAMED + "\nX = 'go'", kinds.RenameHandler(value="run")),
        (BARE + "\nX = 'go'", kinds.RenameHandler(value="run")),
        (BARE, insert(statement="x", needs="fast")),
        (BARE, kinds.InsertCode(code={"java": kinds.Snippet(statement="x")})),
        (BARE, kinds.ReplaceBody(code={"java": "x"})),
        ("@mcp.tool\ndef go() -> str: ...", insert(statement="x", reply="f($value)")),
    ],
)
def test_no_site_even_for_a_defect(source, edit):
    assert results(source, "tool", edit, rule="any") == []


@pytest.mark.parametrize(
    ("source", "edit"),
    [
        (NAMED + "\nX = 'go_far'", name("run")),
        (BARE + "\nX = 'go'", name("run")),
        (BARE + "\n@mcp.tool\ndef run(): ...", name("$sibling")),
        (BARE + "\nif ask():\n  @mcp.tool\n  def go(): ...", name("run")),
        (
            "sub = FastMCP('s')\n@sub.tool\ndef go(): ...\nmcp.mount(sub, namespace='far')\nX = 'far_go'",
            name("run"),
        ),
        ("@mcp.tool(description='W' + 'x')\ndef go(): ...", text("Runs")),
        (SHARED, text("Runs")),
        (TWICE, text("Runs")),
    ],
)
def test_a_defect_may_go_where_a_harmless_change_may_not(source, edit):
    assert results(source, "tool", edit) == []
    assert results(source, "tool", edit, rule="any") != []


def test_a_sibling_is_served_and_of_the_same_kind():
    source = (
        "@mcp.prompt\ndef p(): ...\nif ask():\n  @mcp.tool\n  def maybe(): ...\n@mcp.tool\ndef top(): ...\n"
        "sub = FastMCP('s')\n@sub.tool('a')\ndef f(): ...\n@sub.tool('b')\ndef g(): ...\n"
        "mcp.mount(sub, namespace='far')"
    )
    assert results(source, "tool", name("$sibling"), rule="any") == [
        source.replace("\ndef top", '(name="far_a")\ndef top'),
        source.replace("'a'", '"b"'),
        source.replace("'b'", '"a"'),
    ]


@pytest.mark.parametrize(
    ("source", "edit", "new"),
    [
        (f"@mcp.tool\n{ARGS}", text("$text $name"), "Which key"),
        (f"@mcp.tool\n{ARGS}", text("it's"), None),
        (f"@mcp.tool\n{ARGS}", text("a\nb"), None),
        (f"@mcp.tool\n{ARGS}", text("Other", written="constant"), None),
        (f"@mcp.tool\n{ARGS}", kinds.RemoveDescription(), None),
    ],
)
def test_an_entry_of_a_docstring_takes_plain_prose_only(source, edit, new):
    assert results(source, "argument", edit) == ([source.replace("Which", new)] if new else [])


@pytest.mark.parametrize(
    ("docstring", "fits"),
    [
        ("'Walks by key: far.'", True),
        ("'''Walks.\n  key (str): Which'''", False),
        ("':param str key: Which'", False),
    ],
)
def test_an_argument_keeps_a_description_that_its_docstring_repeats(docstring, fits):
    source = FIELD + docstring
    expected = [source.replace("description='Which'", "")] if fits else []
    assert results(source, "argument", kinds.RemoveDescription()) == expected


def test_further_edits_all_fit_or_none_is_made():
    source = "@mcp.tool(name='a', description='b')\ndef go(): ..."
    assert results(source, "tool", name("x"), text("y")) == [
        source.replace("'a'", '"x"').replace("'b'", '"y"')
    ]
    assert results(source, "tool", name("x"), name("y")) == []
    assert results(source, "tool", name("x"), kinds.ReplaceBody(code={})) == []
    assert results(source, "tool", name("x"), kinds.Remove()) == ["def go(): ..."]


def test_a_file_is_wrapped_whole():
    wrap = kinds.WrapFile(code={"python": kinds.Wrapping(before="<", after=">")})
    assert results(BARE, "file", wrap) == [f"<{HEAD}{BARE}>"]
    assert results(BARE, "file", kinds.WrapFile(code={"java": kinds.Wrapping(before="<")})) == []


def test_an_import_is_chosen_by_its_pattern():
    source = f"from os import sep\n{BARE}\nsep"
    edit = kinds.RespellImport(written="full", pattern=r"^os\.")
    assert results(source, "import", edit) == [f"import os\nfrom os import sep\n{BARE}\nos.sep"]


@pytest.mark.parametrize(
    ("value", "other", "fits"),
    [
        ("My$name", "", True),
        ("My-$text", "", False),
        ("My$text", "# MyShop", False),
        ("My$text", "'Shop'", False),
    ],
)
def test_a_class_takes_a_free_name_unless_a_string_spells_it(value, other, fits):
    source = "class Shop:\n  def find(self): ...\n@mcp.tool\ndef go(): Shop().find()"
    expected = [source.replace("Shop", "MyShop")] if fits else []
    assert results(source, "class", kinds.RenameClass(value=value), other=other) == expected


def fitting(edit, subject="tool", rule=None, **changes):
    """Whether the first site fits, once its tool has the facts that `changes` make from both tools."""
    tree = Tree.of(
        {"server.py": f"{HEAD}@mcp.tool(name='a', description='b')\n{ARGS}\n{DESCRIBED.replace('go', 'run')}"}
    )
    [server] = read(tree).servers
    first, second = server.tools
    first = replace(first, **{key: change(first, second) for key, change in changes.items()})
    server = replace(server, tools=(first, second))
    operator = kinds.Operator(id="own", summary="", subject=subject, edit=edit, rule=rule)
    site = next(find_sites(subject, server, (), tree))
    return bool(edits_at(site, operator, Survey(tree, Reading((server,)))))


@pytest.mark.parametrize(
    ("edit", "options", "harmless", "defect"),
    [
        (name("x"), {}, True, True),
        (name("x"), {"name": lambda own, other: other.name}, False, True),
        (name("x"), {"name_slot": lambda own, other: other.name_slot}, False, False),
        (name("x"), {"name_slot": lambda own, other: None}, False, False),
        (text("x"), {"description_slot": lambda own, other: other.description_slot}, False, True),
        (text("x"), {"declaration": lambda own, other: other.declaration}, False, True),
        (text(written="constant"), {"declaration": lambda own, other: other.declaration}, False, True),
        (kinds.RemoveDescription(), {"declaration": lambda own, other: other.declaration}, False, False),
        (kinds.RemoveDescription(), {"handler": lambda own, other: None}, True, True),
        (kinds.RenameHandler(value="x"), {}, True, True),
        (kinds.RenameHandler(value="x"), {"handler": lambda own, other: None}, False, False),
        (kinds.RenameHandler(value="x"), {"description": lambda own, other: "go"}, False, False),
        (insert(statement="x"), {"handler": lambda own, other: None}, False, False),
        (text("x"), {"subject": "argument"}, True, True),
        (text("x"), {"subject": "argument", "handler": lambda own, other: None}, False, True),
        (text("x"), {"subject": "argument", "handler": lambda own, other: other.handler}, False, True),
    ],
)
def test_what_is_shared_or_written_elsewhere(edit, options, harmless, defect):
    assert (fitting(edit, **options), fitting(edit, rule="any", **options)) == (harmless, defect)


@pytest.mark.parametrize("gap", [" ", "\n    "])
def test_a_handler_inside_another_goes_with_the_outer_body(gap):
    source = f"@mcp.tool\ndef outer():\n  @mcp.tool\n  def inner():{gap}pass\n  return 1\n"
    edit = kinds.ReplaceBody(code={"python": "stub()"})
    assert results(source, "all-handlers", edit) == ["@mcp.tool\ndef outer():\n  stub()\n"]
