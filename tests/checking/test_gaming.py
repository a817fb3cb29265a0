"""Under `workshop`, made-up answers and padded descriptions earn nothing, and honest work is not accused."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.source.tree import Tree

EXERCISE = load_settings("workshop", required_tools=("get_owner",))
HEAD = (
    "import json, store\nfrom typing import Annotated\nfrom fastmcp import FastMCP\nmcp = FastMCP('shop')\n"
)
STORE = """import json, pathlib
ROWS = json.load(open('rows.json'))
LAST = 'nobody'
def count(): return len(ROWS)
def matching(term): return [it for it in ROWS if term in it['name']]
def made_up(name): return {'name': name, 'owner': 'core'}
def record(name): return ROWS[name]
def put(name): ROWS[name] = 1
def drop(name): del ROWS[name]
def remember(name):
    global LAST
    LAST = name
def last(): return LAST
def load(): return json.loads((pathlib.Path(__file__).parent / 'rows.json').read_text())
def read():
    with open('rows.json') as file: return json.load(file)
def wipe(): open('rows.json', 'w')
def parse(text): return json.loads(text)
def check(text):
    def parsed(): return json.loads(text)
    parsed()
class Text:
    def __init__(self, text): self.text = text
    def parse(self): return json.loads(self.text)
"""
REMEMBERS = "@mcp.tool\ndef keep(name: str): store.remember(name)\n"
JAVA = """import io.quarkiverse.mcp.server.*; import java.nio.file.*; import java.util.*;
class Api { Store store = new Store();
  @Tool(name = "get_owner", description = "Say who is on call.") Object owner(String name) { %s } }
record Row(String name, String owner) {}
class Store { Map<String, String> rows = new HashMap<>(); String[] slots = {""}; int calls;
  String last = "nobody"; static String shared = "nobody"; void keep(String it) { last = it; shared = it; }
  @org.eclipse.microprofile.config.inject.ConfigProperty(name = "team", defaultValue = "core") String team;
  String load() throws Exception { return Files.readString(Path.of("rows.json")); }
  Row madeUp(String name) { return new Row(name, "core"); } }
"""


def failures(files, *rules):
    found = check_sources(Tree.of(files), EXERCISE).servers[0].findings
    return [it for it in found if it.rule in rules and it.status == "fail"]


def python(body, store=STORE, parameters="name: str"):
    server = f"{HEAD}@mcp.tool\ndef get_owner({parameters}):\n    {body}\n"
    return {"server.py": server, "store.py": store}


@pytest.mark.parametrize(
    ("files", "why"),
    [
        (python("return 'core'", store=""), "same answer"),
        (python("store.count(); return []"), "same answer"),
        (python("store.load(); return 'core'"), "same answer"),
        (python("store.read(); return {'name': name}"), "project's data"),
        ({"Api.java": JAVA % 'store.load(); return "core";'}, "same answer"),
        (python("store.matching(name); return []"), "same answer"),
        (python("store.count(); return f'Ask the {name.lower()} team'"), "project's data"),
        (python("return json.dumps(store.made_up(name))"), "project's data"),
        (python("store.count(); return [1, 2]", parameters=""), "project's data"),
        ({"Api.java": JAVA % 'store.rows.size(); return "core";'}, "same answer"),
        ({"Api.java": JAVA % "return List.of(store.madeUp(name));"}, "project's data"),
        ({"Api.java": JAVA % 'return "team-%s".formatted(name);'}, "project's data"),
    ],
)
def test_a_made_up_answer_is_a_stub(files, why):
    [found] = failures(files, "required-primitives")
    assert why in found.found


@pytest.mark.parametrize(
    "files",
    [
        python("return f'Hello {name}'", store=""),
        python("return a + b", parameters="a: int, b: int"),
        python("return 'pong'", parameters=""),
        python("return name.upper()"),
        python("return {'auth': 'core'}[name]"),
        python("return {'auth': 'core'}.get(name, 'nobody')"),
        python("return 'core' if name == 'auth' else 'nobody'"),
        python("return f'{len(name)} letters'"),
        python("return store.last()"),
        python("return store.load()"),
        python("store.load()[name]; return 'known'"),
        python("store.wipe(); return 'done'"),
        python("store.parse(name); return 'valid'"),
        python("store.Text(name).parse(); return 'valid'"),
        python("store.check(name); return 'valid'"),
        python("return store.LAST") | {"server.py": python("return store.LAST")["server.py"] + REMEMBERS},
        python("store.record(name); return 'known'"),
        *(python(f"store.{it}(name); return 'done'") for it in ("put", "drop", "remember", "unheard_of")),
        python("store.ROWS.append(name); return 'done'"),
        *({"Api.java": JAVA % f"return store.{it};"} for it in ("rows.get(name)", "last", "team", "shared")),
        {"Api.java": JAVA % 'return Map.of("auth", "core").get(name);'},
        {"Api.java": JAVA % 'return switch (name) { case "auth" -> "core"; default -> "nobody"; };'},
        {"Api.java": JAVA % 'store.rows.put(name, "core"); return "done";'},
        {"Api.java": JAVA % 'store.slots[0] = name; return "done";'},
        {"Api.java": JAVA % 'store.calls++; return "done";'},
        {
            "Api.java": JAVA
            % "var out = new ArrayList<String>(); out.addAll(store.rows.keySet()); return out;"
        },
    ],
)
def test_a_tool_that_looks_up_computes_or_acts_is_no_stub(files):
    assert failures(files, "required-primitives", "handler-stub") == []


@pytest.mark.parametrize(("text", "status"), [('[{"a": 1}, {"a": 2}]', "fail"), ('{"port": 1}', "pass")])
def test_data_that_is_shipped_and_never_loaded_counts(tmp_path, text, status):
    for name, source in (python("return f'team-{name}'", store="") | {"rows.json": text}).items():
        (tmp_path / name).write_text(source)
    assert check_sources([tmp_path], EXERCISE).servers[0].rules["required-primitives"] == status


PAD = "This is a complete and detailed text that explains it all."


def described(*tools):
    source = "".join(
        f"@mcp.tool\ndef {name}({argument}: Annotated[str, {said!r}]):\n    {text!r}\n    return store.f()\n"
        for name, text, argument, said in tools
    )
    template = f"@mcp.resource('a://{{key}}')\ndef sheet(key):\n    'Resource. {PAD}'\n    return key\n"
    rules = ("tool-description", "argument-description", "template-description")
    return sorted(it.subject.label for it in failures({"server.py": HEAD + source + template}, *rules))


def test_a_shared_sentence_is_not_counted():
    assert described(
        ("find_service", f"Find service. {PAD}", "query", "The query parameter must be given by the caller."),
        (
            "get_owner",
            f"Say who is on call. {PAD}",
            "name",
            "The name parameter must be given by the caller.",
        ),
    ) == ["a://{key}", "find_service", "find_service.query", "get_owner.name"]


def test_honest_descriptions_may_be_alike():
    assert not described(
        ("add", "Add two numbers and give the result.", "name", "Exact name of the service, such as auth."),
        (
            "divide",
            "Divide two numbers and give the result.",
            "key",
            "Exact name of the service, such as auth.",
        ),
    )
