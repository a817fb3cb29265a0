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


@pytest.mark.parametrize(
    ("wrapping", "result", "is_stub"),
    [
        ("return handler(*given)", "", True),
        ("with acme.lock: return handler(*given)", " -> str", True),
        ("with acme.restart(): return handler(*given)", "", False),
        ("acme.restart(); return handler(*given)", " -> None", False),
        ("handler(*given); return acme.get(*given)", " -> str", False),
        ("return handler(*given) or acme.get(*given)", " -> str", False),
    ],
)
def test_a_wrapper_that_passes_the_result_on_does_not_hide_a_stub(wrapping, result, is_stub):
    source = f"""
        import acme, functools
        def wrapped(handler):
            @functools.wraps(handler)
            def wrapper(*given):
                {wrapping}
            return wrapper
        @mcp.tool
        @wrapped
        def find(name: str){result}: pass
    """
    (tool,) = server_of(source).tools
    assert (bool(tool.stub), tool.may_be_answered_for) == (is_stub, not is_stub)


def test_the_projects_own_registering_decorator_does_not_hide_a_stub():
    (tool,) = server_of("def register(it): mcp.tool(it); return it\n@register\ndef find(): pass").tools
    assert tool.stub.cause == "empty"
