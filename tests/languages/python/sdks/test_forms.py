from conformance.languages import read
from tests.languages.python.support import UNKNOWN, server_of, standing, tree_of


def test_fastapi_mcp_is_a_server_with_unknown_tools():
    source = """
    from fastapi import FastAPI
    from fastapi_mcp import FastApiMCP
    FastApiMCP(FastAPI(), name="shop").mount_http()
    """
    server = server_of(source, head="")
    assert (server.name, server.framework, standing(server)) == ("shop", "fastapi-mcp", [UNKNOWN])


def test_a_client_is_no_server():
    source = """
    from fastmcp import Client
    async def main():
        async with Client("server.py") as client:
            await client.list_tools()
    """
    assert read(tree_of(source, head="")).servers == ()


def test_a_provider_leaves_unknown_tools():
    source = """
    from fastmcp.server.providers import FileSystemProvider
    mcp.add_provider(FileSystemProvider("tools"))
    """
    assert standing(server_of(source)) == [UNKNOWN]


def test_arcade_finds_the_tools_of_a_package():
    source = """
    import kit
    from arcade_mcp_server import MCPApp
    app = MCPApp("my_kit")
    app.add_tools_from_module(kit)
    app.run()
    """
    tools = """
    from arcade_tdk import tool
    @tool
    def get_HTTP_thing(): "Gets."
    def helper(): "No tool."
    """
    assert standing(server_of(source, head="", kit__init="", kit__web=tools)) == ["MyKit_GetHttpThing"]
