"""A reading, arranged the way that every format of `inspect` shows it."""

from collections.abc import Sequence

from conformance.model.facts import Primitive, Problem, Prompt, Reading, Server, Tool


def listings(server: Server) -> dict[str, Sequence[Primitive]]:
    """Every declaration, served or not, under the list that a client would ask for."""
    return {
        "tools": server.tools,
        "resources": [resource for resource in server.resources if not resource.is_template],
        "resource_templates": [resource for resource in server.resources if resource.is_template],
        "prompts": server.prompts,
    }


def details(primitive: Primitive) -> dict[str, object]:
    """The structured fields that its kind can have. None stands for one that is not served."""
    fields: dict[str, object] = {}
    if not isinstance(primitive, Prompt):
        fields["annotations"] = primitive.annotations or None
    if isinstance(primitive, Tool):
        fields["output_schema"] = primitive.output_schema
    return fields | {"icons": primitive.icons or None, "meta": primitive.meta or None}


def problems(reading: Reading) -> list[Problem]:
    """Each one once, though the servers of a project share theirs."""
    of_servers = (problem for server in reading.servers for problem in server.problems)
    return list(dict.fromkeys([*reading.stray_problems, *of_servers]))
