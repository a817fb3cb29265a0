import pytest

from tests.languages.python.support import server_of, standing


@pytest.mark.parametrize("mark", ["__exposed__", "_exposed", "is_tool"])
def test_only_what_was_marked_has_the_mark(mark):
    kit = f"""
        import logging
        from typing import Literal
        from pydantic import BaseModel
        log = logging.getLogger("kit")
        Mode = Literal["a"]
        class Row(BaseModel): ...
        def helper(): ...
        def shown(): ...
        shown.{mark} = True
    """
    source = f"""
        import kit
        for it in vars(kit).values():
            if getattr(it, "{mark}", False):
                mcp.tool(it)
    """
    assert standing(server_of(source, kit=kit)) == ["shown"]


def test_a_low_level_server_has_no_high_level_decorators():
    source = """
        from mcp.server import Server
        server = Server("demo")
        if hasattr(server, "tool"):
            server.tool()
    """
    server = server_of(source, head="")
    assert not server.tools
    assert not server.failures
