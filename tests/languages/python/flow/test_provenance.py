"""A handler that only reads data depends on the start-up code that loaded it."""

from textwrap import dedent

import pytest

from conformance.checking import check_sources, load_settings
from tests.languages.python.support import tree_of

HEAD = "from fastmcp import Context, FastMCP\nfrom store import Store, load\n"
STORE = """
    def load(): return {source}
    class Store:
        def __init__(self, rows=None): self.rows = rows or {{}}
        def refresh(self): self.rows = load()
        def find(self): return self.rows
"""
SHAPES = {
    "lifespan": """
        async def life(server): yield {"rows": load()}
        mcp = FastMCP("demo", lifespan=life)
        @mcp.tool
        def find(ctx: Context): return ctx.lifespan_context["rows"]
    """,
    "factory": """
        def build():
            mcp, rows = FastMCP("demo"), load()
            @mcp.tool
            def find(): return rows
            return mcp
    """,
    "argument from a script": """
        def build(store):
            mcp = FastMCP("demo")
            @mcp.tool
            def find(): return store.find()
            return mcp
        if __name__ == "__main__":
            rows = load()
            build(Store(rows)).run()
    """,
    "argument of a server class": """
        class Server:
            def __init__(self, rows):
                self.rows, self.mcp = rows, FastMCP("demo")
                self.mcp.tool(self.find)
            def find(self): return self.rows
        def main(): Server(load()).mcp.run()
        if __name__ == "__main__":
            main()
    """,
    "method called by a script": """
        mcp, store = FastMCP("demo"), Store()
        @mcp.tool
        def find(): return store.find()
        if __name__ == "__main__":
            store.refresh()
            mcp.run()
    """,
}


def rules(source, loaded):
    tree = tree_of(source, HEAD, store=STORE.format(source=loaded))
    return check_sources(tree, load_settings("workshop")).rules


@pytest.mark.parametrize("shape", SHAPES)
def test_data_loaded_at_start_up_is_delegated(shape):
    found = rules(SHAPES[shape], "open('rows').readlines()")
    assert (found["adapter-delegates"], found["adapter-data-access"]) == ("pass", "pass")


@pytest.mark.parametrize("shape", SHAPES)
def test_constants_are_not(shape):
    assert rules(SHAPES[shape], "['a']")["adapter-delegates"] == "fail"


@pytest.mark.parametrize("shape", [name for name, source in SHAPES.items() if "load()" in source])
def test_the_adapter_may_not_load_it_itself(shape):
    source = dedent(SHAPES[shape]).replace("load()", "open('rows').readlines()")
    assert rules(source, "[]")["adapter-data-access"] == "fail"


def test_a_client_handed_to_a_constructor_keeps_its_type():
    source = """
        import sqlite3
        from queries import Queries
        mcp = FastMCP("demo")
        def serve(connection: sqlite3.Connection): return Queries(connection).run()
        @mcp.tool
        def find(): return serve(None)
    """
    queries = """
        class Queries:
            def __init__(self, connection): self.connection = connection
            def run(self): return self.connection.execute("select 1")
    """
    assert (
        check_sources(tree_of(source, HEAD, queries=queries), load_settings("workshop")).rules[
            "adapter-delegates"
        ]
        == "pass"
    )


@pytest.mark.parametrize(
    ("forwarding", "expected"),
    [
        ("return handler(ctx, *args, **kwargs)", "fail"),
        ("return handler(ctx, rows)", "pass"),
        ("kwargs['rows'] = rows; return handler(ctx, **kwargs)", "pass"),
        ("kwargs.update(rows=rows); return handler(ctx, **kwargs)", "pass"),
        ("ctx = rows; return handler(ctx)", "pass"),
    ],
)
def test_what_a_wrapper_reads_counts_only_if_it_hands_something_over(forwarding, expected):
    source = f"""
        import functools
        def guarded(handler):
            @functools.wraps(handler)
            def wrapper(ctx: Context, *args, **kwargs):
                rows = ctx.lifespan_context["rows"]
                if not rows: raise ValueError("closed")
                {forwarding}
            return wrapper
        async def life(server): yield {{"rows": load()}}
        mcp = FastMCP("demo", lifespan=life)
        @mcp.tool
        @guarded
        def find(ctx: Context, rows=None): return rows
    """
    tree = tree_of(dedent(source), HEAD, store=STORE.format(source="open('rows.json').read()"))
    assert check_sources(tree, load_settings("workshop")).rules["adapter-delegates"] == expected
