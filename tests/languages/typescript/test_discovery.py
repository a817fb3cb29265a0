import pytest

from tests.languages.typescript.reading import BUILD, HIGH, START, high, presences, read

EXTRA = 'export function addExtra(server: McpServer) { server.tool("extra", async () => ({ content: [] })); }'


def test_a_factory_that_nothing_calls_is_read():
    server = read(f'{HIGH} export function make() {{ {BUILD} server.tool("a", answer); return server; }}')
    assert presences(server.tools) == {"a": "served"}


def test_a_class_that_nothing_builds_is_read():
    server = read(f"""{HIGH} export class Shop {{
        server = new McpServer({{ name: "shop", version: "1" }});
        async init() {{ this.server.tool("a", answer); }}
    }}""")
    assert [(it.name, it.listed) for it in server.tools] == [("a", True)]


def test_a_server_that_is_built_twice_counts_once():
    server = read(f'{HIGH} function make() {{ {BUILD} server.tool("a", answer); }} make(); make();')
    assert [(it.name, it.presence) for it in server.tools] == [("a", "served")]


def test_settings_and_undecided_conditions():
    server = high("""
        if (process.env.ADMIN) server.tool("admin", answer);
        if (Math.random() > 0.5) server.tool("lucky", answer);
    """)
    assert presences(server.tools) == {"admin": "off", "lucky": "conditional"}


def test_a_tool_that_is_always_defined_and_that_a_setting_selects_is_conditional():
    server = high("""
        function offer(name, config) { if (process.env.ALL) server.registerTool(name, config, answer); }
        offer("a", { description: "A." });
        offer("b", { description: "B." });
    """)
    assert presences(server.tools) == {"a": "conditional", "b": "conditional"}


def test_a_module_that_nothing_imports():
    (tool,) = high("", {"extra.ts": EXTRA}).tools
    assert (tool.name, tool.presence, tool.unserved.cause) == ("extra", "off", "not-imported")


def test_a_function_that_nothing_calls():
    (tool,) = high(EXTRA.removeprefix("export ")).tools
    assert (tool.presence, tool.unserved.cause, tool.unserved.detail) == ("off", "not-called", "addExtra")


def test_an_inner_function_that_nothing_calls_is_the_only_one_accused():
    server = high("""
        function addAll(server, isAdmin) {
            server.tool("a", answer);
            if (isAdmin) server.tool("b", answer);
            function forgotten() { server.tool("c", answer); }
        }
        addAll(server, true);
    """)
    flaws = {it.name: it.unserved and (it.unserved.cause, it.unserved.detail) for it in server.tools}
    assert flaws == {"a": None, "b": None, "c": ("not-called", "forgotten")}


@pytest.mark.parametrize(
    "inner",
    [
        'function add() { server.tool("c", answer); } return add;',
        'class Extra { static { server.tool("c", answer); } }',
        '(function add() { server.tool("c", answer); })();',
    ],
)
def test_inner_code_that_its_function_may_run_is_not_accused(inner):
    server = high(f"export function extend(server) {{ {inner} }}")
    assert [it.unserved for it in server.tools] == [None]


def test_a_function_that_a_library_may_call_is_not_accused():
    server = high(
        'import { later } from "x"; import { addExtra } from "./extra.js"; later(addExtra);',
        {"extra.ts": EXTRA},
    )
    assert [(it.listed, it.unserved) for it in server.tools] == [(True, None)]


def test_a_namesake_of_a_registering_method_is_no_registration():
    server = high('import inquirer from "inquirer"; export function ask() { return inquirer.prompt([]); }')
    assert not server.primitives


def test_only_a_server_that_nothing_else_holds_is_surely_empty():
    assert read(HIGH + BUILD + START).surely_empty
    assert not high('import { fill } from "x"; fill(server);').surely_empty


def test_a_server_that_a_library_wraps():
    server = high('import { traced } from "x"; const app = traced(server); app.tool("a", answer);')
    assert presences(server.tools) == {"a": "served"}


def test_a_registration_whose_receiver_is_lost_is_not_dropped():
    server = high('import { find } from "x"; find().registerTool("a", {}, answer);')
    assert presences(server.tools) == {None: "conditional"}


def test_a_file_in_the_home_folder_is_an_optional_setting():
    server = high("""
        import fs from "fs"; import os from "os"; import path from "path";
        if (fs.existsSync(path.join(os.homedir(), ".shop"))) server.tool("own", answer);
        if (fs.existsSync("/etc/shop")) server.tool("shared", answer);
    """)
    assert presences(server.tools) == {"own": "off", "shared": "conditional"}


def test_a_branch_of_a_wrapper_that_is_never_taken_adds_no_tool():
    server = high("""
        function offer(name) { if (name) server.tool(name, answer); else server.tool(name, answer); }
        offer("a");
    """)
    assert presences(server.tools) == {"a": "served"}


@pytest.mark.parametrize(
    ("specifier", "cause"),
    [
        ("`driver-${process.arch}`", "not-imported"),
        ('"driver".toString()', "not-imported"),
        ('"./" + f()', None),
    ],
)
def test_a_computed_import_of_a_package_loads_no_module_of_the_project(specifier, cause):
    (tool,) = high(f"import({specifier});", {"extra.ts": EXTRA}).tools
    assert (tool.unserved and tool.unserved.cause) == cause


@pytest.mark.parametrize(
    ("head", "modifier", "start", "is_idle"),
    [
        ("class Shop", "", "", True),
        ("export class Shop", "private", "", True),
        ("class Shop", "", "this.addTools();", False),
        ("class Shop", "", 'this["add" + f()]();', False),
        ("export class Shop", "", "", False),
        ("class Shop extends Base", "", "", False),
        ("class Shop", "@onStart()", "", False),
    ],
)
def test_a_method_that_nothing_calls(head, modifier, start, is_idle):
    (tool,) = read(f"""{HIGH}
        {head} {{
            constructor() {{ this.server = new McpServer({{ name: "shop" }}); {start} }}
            {modifier} addTools() {{ this.server.tool("a", answer); }}
            run() {{ this.server.connect(new StdioServerTransport()); }}
        }}
        new Shop().run();""").tools
    assert (tool.unserved and (tool.unserved.cause, tool.unserved.detail)) == (
        ("not-called", "addTools") if is_idle else None
    )


@pytest.mark.parametrize("forgotten", "abcd")
def test_a_tool_that_is_never_registered_keeps_its_rank_beside_those_of_its_function(forgotten):
    calls = {it: f'server.tool("{it}", answer);' for it in "abcd"}
    calls[forgotten] = f"function lost() {{ {calls[forgotten]} }}"
    source = "function late() {{ {c} {d} }} function early() {{ {a} {b} }} early(); late();".format(**calls)
    assert [it.name for it in high(source).tools] == list("abcd")


def test_a_tool_that_is_never_registered_keeps_the_rank_of_the_function_round_it():
    lost = 'export function addB(server: McpServer) { function lost() { server.tool("b", () => f()); } }'
    source = (
        'import { addB } from "./b.js"; server.tool("a", answer); addB(server); server.tool("c", answer);'
    )
    assert [it.name for it in high(source, {"b.ts": lost}).tools] == ["a", "b", "c"]
