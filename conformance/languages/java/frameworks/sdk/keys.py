"""Keys that a tool's handler reads from its arguments, and that its schema lacks."""

from collections.abc import Iterator

from conformance.languages.java.syntax.declarations import Method, variables
from conformance.languages.java.syntax.parsing import Node
from conformance.model.facts import Flaw, Tool, Unknown

# What these hold may not run, or not for this tool.
_MAY_NOT_RUN = ("if_statement", "ternary_expression", "switch_expression", "lambda_expression", "class_body")
_OPEN_ENDED = ("additionalProperties", "patternProperties", "oneOf", "anyOf", "allOf", "$ref")


def undeclared_keys(tool: Tool, method: Method) -> Iterator[Flaw]:
    body = method.body
    if body is None or isinstance(tool.arguments, Unknown) or any(map(tool.schema_extras.get, _OPEN_ENDED)):
        return
    parameters = [each.name for each in method.parameters] if method.node.get("parameters") else []
    if [each.kind for each in body.children] == ["lambda_expression"]:
        function = body.children[0]
        parameters = [each.text or each.text_of("name") for each in function.inside("parameters")]
        body = function.get("body") or body
    words = {each.text for each in body.walk()}
    if len(parameters) != 2 or words & {"put", "putAll", "putIfAbsent"}:
        return
    # Code that expects a key to be absent may be reading an old spelling, or an option of its own.
    ignores_one = any(each.required is True and f'"{each.name}"' not in words for each in tool.arguments)
    if words & {"null", "ofNullable", "containsKey"} and not ignores_one:
        return
    declared = {each.name for each in tool.arguments}
    for literal in _keys_read(body, {parameters[1]}):  # the exchange, then the arguments or the request
        key = literal.text[1:-1]
        if key not in declared and key.isidentifier():
            declared.add(key)
            yield Flaw("undeclared-key", method.owner.file.span(literal), key)


def _keys_read(body: Node, holders: set[str]) -> Iterator[Node]:
    def is_arguments(node: Node | None) -> bool:
        if node and node.text_of("name") == "arguments":
            node = node.get("object")
        return node is not None and node.kind == "identifier" and node.text in holders

    pending = [body]
    while pending:
        node = pending.pop()
        if node.kind == "local_variable_declaration":
            holders.update(each.name for each in variables(node) if is_arguments(each.value))
        elif node.text_of("name") == "get" and is_arguments(node.get("object")):
            yield from (each for each in node.inside("arguments") if each.kind == "string_literal")
        if node.kind not in (*_MAY_NOT_RUN, "instanceof_expression"):
            pending += reversed(node.children)
