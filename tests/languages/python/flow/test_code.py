"""The call graph, seen through the two rules that use it."""

import pytest

from conformance.checking import check_sources, load_settings
from conformance.languages import open_tree
from tests.languages.python.support import HEAD, tree_of

STORE = """
    import json
    def find(name): return json.load(open("rows.json"))[name]
    class Store:
        def __init__(self): self.rows = json.load(open("rows.json"))
        def find(self, name): return self.rows[name]
    ROWS = json.load(open("rows.json"))
"""


def status(rule, setup, body, parameters=""):
    source = f"{setup}\n@mcp.tool\nasync def handler({parameters}):\n    {body}\n"
    return check_sources(tree_of(source, store=STORE), load_settings("workshop")).rules[rule]


@pytest.mark.parametrize(
    ("setup", "body"),
    [
        ("from pathlib import Path as P", "return (P(__file__).parent / 'a').read_text()"),
        ("from pathlib import Path\nF = Path('a')\ndef load(p): return p.read_bytes()", "return load(F)"),
        ("import httpx", "async with httpx.AsyncClient() as c: return await c.get('u')"),
        (
            "import httpx\nclient = None\ndef start():\n    global client\n    client = httpx.Client()",
            "return client.get('u')",
        ),
        ("import pandas", "return pandas.read_json('a.json')"),
        ("import pandas", "return pandas.DataFrame().to_csv('a.csv')"),
        ("import pypdf", "return pypdf.PdfReader('a.pdf')"),
        ("from PIL import Image", "return Image.open('a.png')"),
        ("import sqlite3", "return sqlite3.connect('d').execute('select 1')"),
        ("import asyncio, requests", "return await asyncio.to_thread(requests.get, 'u')"),
        ("", "import subprocess as s; return s.run(['ls'])"),
        ("def load(): return open('a')\nBY_NAME = {'a': load}", "return BY_NAME['a']()"),
        ("", "return R\nif __name__ == '__main__':\n    R = open('a')"),
        ("CACHE = True", "return [] if CACHE else open('a')"),
        ("def load():\n    global R\n    R = open('a')\nR = None", "return R"),
        ("R = {}\ndef load(): R.update(open('a'))\nif __name__ == '__main__':\n    load()", "return R"),
        ("R = []", "return R\nif __name__ == '__main__':\n    R.extend(open('a'))"),
        ("import httpx\ndef make(): return httpx.Client(), {}", "client, seen = make(); client.get('u')"),
        ("import httpx\ndef same(c): return c", "same(httpx.Client()).get('u')"),
        (
            "import httpx\nclass Web:\n    def __enter__(self): return httpx.Client()",
            "with Web() as c: c.get('u')",
        ),
        ("import httpx\ndef clients(): yield httpx.Client()", "next(clients()).get('u')"),
        ("import httpx\ndef ask(verb): getattr(httpx, verb.lower())('u')", "ask('GET')"),
        ("from pathlib import Path\nF = {'a': Path('a')}", "return [p.read_text() for k, p in F.items()]"),
        ("from pathlib import Path\nF: list[Path] = []", "return [p.read_text() for n, p in enumerate(F)]"),
        ("import httpx, contextlib\nc = contextlib.ExitStack().enter_context(httpx.Client())", "c.get('u')"),
    ],
)
def test_loading_in_the_adapter_fails(setup, body):
    assert status("adapter-data-access", setup, body) == "fail"


@pytest.mark.parametrize(
    ("setup", "body"),
    [
        ("import store", "return store.find('a')"),
        ("def open(name): return name", "return open('a')"),
        ("import json", "return json.loads(json.dumps({}))"),
        ("from pathlib import Path", "return Path('a').exists()"),
        ("class Own:\n    def read(self): return open('a')", "return Own().read()"),
        ("", "return 1\nif __name__ == '__main__':\n    config = open('a')"),
        ("def unused(): return open('a')", "return 1"),
        ("import json, pandas", "return pandas.read_json(json.dumps([]))"),
        ("import pandas", "return pandas.DataFrame().to_csv(index=False)"),
        ("import io\nfrom PIL import Image", "return Image.open(io.BytesIO(b''))"),
        ("import io, pandas", "return pandas.read_csv(io.StringIO('a,b'))"),
        ("import httpx\ndef make(): return httpx.Client(), {}", "client, seen = make(); seen.get('u')"),
        ("import httpx\ndef make(): return {'c': httpx.Client(), 'seen': {}}", "make()['seen'].get('u')"),
        ("import httpx\nS = {'c': httpx.Client(), 'seen': {}}", "S.get('seen').get('u')"),
        ("R = {}\ndef unused(): R.update(open('a'))", "return R"),
        ("requests = {'a': 1}", "return requests.get('a')"),
    ],
)
def test_other_code_is_not_accused(setup, body):
    assert status("adapter-data-access", setup, body) == "pass"


def test_unknown_receiver_is_not_a_pass():
    assert status("adapter-data-access", "", "return source.read_text()", "source") == "unknown"


@pytest.mark.parametrize(
    ("setup", "body"),
    [
        ("from store import Store\ns = Store()", "return s.find('a')"),
        ("from store import ROWS", "return ROWS['a']"),
        ("from store import Store\ndef get() -> Store: return Store()", "return get().find('a')"),
        ("class Rows:\n    def __enter__(self): open('a')", "with Rows(): pass"),
        ("", "from store import find; return find('a')"),
    ],
)
def test_delegation_is_followed(setup, body):
    assert status("adapter-delegates", setup, body) == "pass"


def test_importing_a_unit_is_not_delegating_to_it():
    assert status("adapter-delegates", "import store", "return 'a'") == "fail"


WRAPS = """
import functools
def safe(f):
    @functools.wraps(f)
    def wrapper(*given): return f(*given)
    return wrapper
@mcp.tool
@safe
def other(): pass
"""


@pytest.mark.parametrize(
    ("setup", "body"),
    [
        ("import store, logging\nR = store.find('a')\nlog = logging.getLogger()", "log.info('a')"),
        ("", "return row['a'].isdigit()"),
        (
            "class Task:\n    def shown(self): pass\nT: dict[int, Task] = {}",
            "[t.shown() for t in T.values()]",
        ),
        (WRAPS, "return 1"),
    ],
)
def test_answering_from_memory_is_decided(setup, body):
    assert status("adapter-delegates", setup, body, "row") == "fail"


def test_a_method_that_the_project_defines_may_hide_a_unit():
    assert status("adapter-delegates", "", "return row['a'].find('b')", "row") == "unknown"


def test_an_injected_dependency_is_followed():
    setup = "from fastmcp.dependencies import Depends\nfrom store import Store\ndef get(): return Store()"
    assert status("adapter-delegates", setup, "return s.find('a')", "s=Depends(get)") == "pass"


def test_a_skipped_folder_can_still_be_imported(tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "build/rows.py").write_text("def find(): return open('rows.json').read()")
    (tmp_path / "server.py").write_text(
        HEAD + "from build import rows\n@mcp.tool\ndef f(): return rows.find()"
    )
    assert check_sources(open_tree(tmp_path), load_settings("workshop")).rules["adapter-delegates"] == "pass"
