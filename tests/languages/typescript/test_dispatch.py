"""Which listed tools a low-level call handler refuses."""

import pytest

from tests.languages.typescript.reading import LOW, read

NAME = "const { name, arguments: given } = request.params;"
REFUSE = 'throw new Error("No such tool");'
UNKNOWN = 'return { content: [{ type: "text", text: `Unknown tool: ${name}` }], isError: true };'


@pytest.mark.parametrize(
    ("body", "refused"),
    [
        (f'{NAME} if (name === "a") return f(); {REFUSE}', ["b"]),
        (f'{NAME} if (name === "c") {{ f(); }} else if (name == "b") return g(); else {{ {REFUSE} }}', ["a"]),
        (f'if (request.params.name !== "a") {REFUSE} return f();', ["b"]),
        (f'const tool = request.params.name; if (tool === "a") return f(); {REFUSE}', ["b"]),
        (f'{NAME} if (name === "a") return f(); console.error(name); {UNKNOWN}', ["b"]),
        (f'{NAME} switch (name) {{ case "a": return f(); default: {UNKNOWN} }}', ["b"]),
        (f'{NAME} if (name === "a" || name === "b") return f(); {REFUSE}', []),
        (f'{NAME} if (name === "a") return f(); if (name.startsWith("b")) return g(); {REFUSE}', []),
        (f'{NAME} if (name === "a" || given.all) return f(); {REFUSE}', []),
        (f'{NAME} if (name === "a") return f(); return g(name);', []),
        (f'{NAME} if (table[name]) return g(); if (name === "a") return f(); {REFUSE}', []),
        (f'const {{ name }} = request.params.arguments; if (name === "a") return f(); {REFUSE}', []),
        (f'let {{ name }} = request.params; name = g(name); if (name === "a") return f(); {REFUSE}', []),
        (f'{NAME} switch (name) {{ default: case "a": return f(); }} {REFUSE}', []),
        (f'{NAME} switch (name) {{ case "a": break; default: if (g()) break; {REFUSE} }} return f();', []),
    ],
)
def test_a_tool_is_unserved_only_if_its_call_surely_comes_to_a_refusal(body, refused):
    server = read(f"""{LOW}
        const server = new Server({{ name: "shop" }}, {{ capabilities: {{ tools: {{}} }} }});
        const tools = [{{ name: "a" }}, {{ name: "b" }}];
        server.setRequestHandler(ListToolsRequestSchema, () => ({{ tools }}));
        server.setRequestHandler(CallToolRequestSchema, async (request) => {{ {body} }});""")
    flaws = {it.name: it.unserved.cause for it in server.tools if it.unserved}
    assert flaws == dict.fromkeys(refused, "not-dispatched")
