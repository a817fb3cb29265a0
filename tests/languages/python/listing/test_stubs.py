import pytest

from tests.languages.python.support import server_of

AROUND = """\
import abc, acme
def later(name): raise NotImplementedError
class Shelf:
    def find(self, name): ...
    def save(self, name): acme.save(name)
class Base(abc.ABC):
    @abc.abstractmethod
    def find(self, name): ...
class Real(Base):
    def find(self, name): return name
shelf, real, swapped = Shelf(), Real(), Shelf()
def connect():
    global swapped
    swapped = Real()
@mcp.tool
"""


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("pass", "empty"),
        ("...", "empty"),
        ("'Find a book.'", "empty"),
        ("return", "returns-null"),
        ("'Find a book.'; return None", "returns-null"),
        ("raise NotImplementedError('soon')", "not-implemented"),
        ("print(name); raise NotImplementedError", "not-implemented"),
        ("acme.save(name); raise NotImplementedError", "not-implemented"),
        ("\n if name: return 1\n raise NotImplementedError", None),
        ("return later(name)", "not-implemented"),
        ("found = shelf.find(name); return found", "empty"),
        ("shelf.find(name); return None", "empty"),
        ("shelf.save(name)", None),
        ("acme.save(name); return None", None),
        ("return shelf.find(acme.save(name))", None),
        ("return real.find(name)", None),
        ("return swapped.find(name)", None),
        ("raise PermissionError('read-only')", None),
        ("print(name)", None),
    ],
)
def test_a_body(body, cause):
    (tool,) = server_of(f"{AROUND}def find(name: str): {body}").tools
    assert (tool.stub and tool.stub.cause) == cause


@pytest.mark.parametrize(
    "source",
    [
        "import acme\n@mcp.tool\n@acme.get('/books')\ndef find(name: str): ...",
        "class Proxy:\n    async def on_call_tool(self, a, b): return 1\n@mcp.tool\ndef find(name: str): ...",
    ],
)
def test_other_code_may_answer_for_a_signature(source):
    (tool,) = server_of(source).tools
    assert tool.stub is None
