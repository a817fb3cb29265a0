from conformance.languages import read
from conformance.source.tree import Tree
from tests.languages.typescript import node
from tests.languages.typescript.schemas import generated


def server_of(source, packages):
    (server,) = read(Tree.of({"package.json": node.manifest(packages), "server.js": source})).servers
    return server


def tool_of(schema, stack="sdk1-zod4", before="", zod=None):
    packages = node.STACKS[stack] | ({"zod": zod} if zod else {})
    (tool,) = server_of(
        generated.server(stack, before + generated.tool(stack, "one", schema)), packages
    ).tools
    return tool
