"""A small server in each language, and a way to put files on disk."""

HEAD = 'from mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP("shop")\n'
TOOL = '\n\n@mcp.tool(description={})\ndef find_item() -> str:\n    return "item"\n'
SERVER = HEAD + TOOL.format('"Find one item of the shop by its exact name."')
JAVA = """import io.quarkiverse.mcp.server.*;
class Shop {{ {} @Tool(description = {}) String find_item() {{ return ""; }} }}
"""


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
