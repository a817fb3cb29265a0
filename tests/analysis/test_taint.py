"""Arguments followed through a handler that serves many tools."""

from conformance.analysis.invocations import Values
from conformance.checking import check_sources, load_settings
from tests.languages.typescript.reading import LOW, project

COUNT = 30


def test_each_tool_decides_each_branch_of_a_dispatcher_once(monkeypatch):
    decisions, is_taken = [], Values.is_taken
    monkeypatch.setattr(Values, "is_taken", lambda *given: decisions.append(1) or is_taken(*given))
    arms = (
        f'if (name === "t{it}") return {"eval" if it == 7 else "String"}(given.text);' for it in range(COUNT)
    )
    source = f"""{LOW}
        const server = new Server({{ name: "shop" }}, {{ capabilities: {{ tools: {{}} }} }});
        const inputSchema = {{ type: "object", properties: {{ text: {{ type: "string" }} }} }};
        const tools = {[f"t{it}" for it in range(COUNT)]}.map((name) => ({{ name, inputSchema }}));
        server.setRequestHandler(ListToolsRequestSchema, () => ({{ tools }}));
        server.setRequestHandler(CallToolRequestSchema, async (request) => {{
            const {{ name, arguments: given }} = request.params;
            {" else ".join(arms)}
        }});"""
    findings = check_sources(project(source), load_settings("recommended")).findings
    assert [it.subject.label for it in findings if it.rule == "argument-injection"] == ["t7"]
    assert 0 < len(decisions) <= COUNT * (2 * COUNT + 1)
