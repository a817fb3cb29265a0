"""Google ADK's agents. Each stands for a server whose tools are those that its model is offered."""

import ast

from conformance.languages.budget import Condition
from conformance.languages.python.frameworks.adk import FUNCTION_TOOL, TOOLS, construct, input_schema
from conformance.languages.python.frameworks.registry import Framework, Reader, ServerState, Spec
from conformance.languages.python.interpreter.library.reflection import get_doc, unwrapped
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import (
    ABSENT,
    ANY_NUMBER,
    OPAQUE,
    Arguments,
    Bound,
    Class,
    External,
    Function,
    Instance,
    OneOf,
    Opaque,
    Value,
    call_at,
    options_of,
)

library = Library()

ADK = Framework("adk", ("google-adk",))
AGENT = "google.adk.agents.LlmAgent"
_LONG_RUNNING, _AGENT_TOOL = f"{TOOLS}.LongRunningFunctionTool", f"{TOOLS}.AgentTool"
_LONG_RUNNING_NOTE = (
    "NOTE: This is a long-running operation. Do not call this tool again if it has already returned some "
    "intermediate or pending status."
)
# The model's provider, or ADK itself, runs these: no function is declared for them.
_UNDECLARED = {
    f"{TOOLS}.{place}{name}"
    for name in ("google_search", "url_context", "preload_memory")
    for place in ("", f"{name}_tool.")
}


@library.model(f"{AGENT}.__init__")
def _construct_agent(reader: Reader, call: Arguments) -> None:
    agent = call.positional[0]

    def field(name: str, default: Value) -> Value:
        own = [it for it in getattr(agent.cls, "ancestry", ()) if isinstance(it, Class)]
        inherited = reader.interpreter.inherited(own, name, agent)
        return call.get(None, name, reader.interpreter.default_of(inherited, default))

    reader.new_server(ADK, call.replaced([agent, field("name", OPAQUE)]), None)
    tools = field("tools", [])
    agent.values["tools"] = list(tools) if isinstance(tools, list | tuple) else tools
    agent.values["description"] = field("description", "")


@library.model(f"{_AGENT_TOOL}.__init__")
def _construct_agent_tool(reader: Reader, call: Arguments) -> None:
    agent = call.get(1, "agent", OPAQUE)
    for key in ("name", "description"):
        call.positional[0].values[key] = reader.interpreter.attribute(agent, key)


def declare_tools(reader: Reader, agent: ServerState) -> None:
    """Once start-up is over, since code may add to `agent.tools` until then."""
    tools = agent.instance.values.get("tools")
    entries = tools if isinstance(tools, list | tuple) else _of_any(tools)
    for entry, site in zip(entries, _sites(agent.site, len(entries)), strict=True):
        for tool in options_of(entry):
            if tool is ABSENT or _is_undeclared(tool):
                continue
            component = _component(reader, tool, site)
            place = component.site or site
            if isinstance(entry, OneOf):
                with reader.interpreter.machine.under(Condition("conditional")):
                    reader.declare(agent, component, place)
            else:
                reader.declare(agent, component, place)


def _of_any(tools: Value) -> list[Value]:
    """The entries of a list that is one of several, or is not known."""
    lists = options_of(tools)
    if not all(isinstance(it, list | tuple) for it in lists):
        return [ANY_NUMBER]
    return [
        entry
        if all(any(entry is it for it in other) for other in lists)
        else OneOf((*options_of(entry), ABSENT))
        for entry in {id(it): it for each in lists for it in each}.values()
    ]


def _sites(call: Arguments, count: int) -> list[Arguments]:
    """Where each entry is written, if the call itself lists them; else the call."""
    for keyword in getattr(call.node, "keywords", ()):
        match keyword:
            case ast.keyword("tools", ast.List(nodes)) if len(nodes) == count:
                return [Arguments([], {}, it, call.file) for it in nodes]
    return [call] * count


def _is_undeclared(tool: Value) -> bool:
    return isinstance(tool, External) and tool.made_from is None and tool.name in _UNDECLARED


def _component(reader: Reader, tool: Value, site: Arguments) -> Instance:
    interpreter = reader.interpreter
    if isinstance(tool, Function | Bound):
        tool = interpreter.call(External(FUNCTION_TOOL), site.replaced([tool]))
    if not isinstance(tool, Instance) or any(
        interpreter.special(tool, it) for it in ("_get_declaration", "process_llm_request")
    ):
        return reader.unknown_component(site)
    if tool.is_a(_AGENT_TOOL):
        site = tool.site or site
        return reader.component(
            "Tool",
            Spec(kind="tool", options=site),
            name=interpreter.attribute(tool, "name"),
            description=interpreter.attribute(tool, "description") or None,
            parameters=Opaque(site.node, site.file),
        )
    handler = interpreter.attribute(tool, "func") if tool.is_a(FUNCTION_TOOL, _LONG_RUNNING) else OPAQUE
    if (function := unwrapped(handler)) is None:
        return reader.unknown_component(site)
    # Nothing but the function says what the tool is, so it is its own declaration.
    site = site if isinstance(function.node, ast.Lambda) else call_at(function)
    name = interpreter.attribute(handler, "__name__")
    renamed = interpreter.attribute(tool, "name")
    description = get_doc(interpreter, site.replaced([handler])) or None
    is_long_running = tool.is_a(_LONG_RUNNING)
    if is_long_running and not isinstance(description, Opaque):
        description = f"{description}\n\n{_LONG_RUNNING_NOTE}" if description else _LONG_RUNNING_NOTE
    return reader.component(
        "Tool",
        Spec(kind="tool", handler=handler, options=site),
        name=name if renamed == name else Opaque(site.node, site.file),
        description=description,
        parameters=input_schema(reader, handler, site),
        fn=None if is_long_running else handler,  # one that answers later may well do nothing now
    )


library.models[f"{_LONG_RUNNING}.__init__"] = construct
library.aliases |= {
    "google.adk.Agent": AGENT,
    "google.adk.agents.Agent": AGENT,
    "google.adk.agents.llm_agent.Agent": AGENT,
    "google.adk.agents.llm_agent.LlmAgent": AGENT,
    f"{TOOLS}.long_running_tool.LongRunningFunctionTool": _LONG_RUNNING,
    f"{TOOLS}.agent_tool.AgentTool": _AGENT_TOOL,
}
