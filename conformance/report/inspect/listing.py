"""A reading, arranged the way that every format of `inspect` shows it."""

from collections.abc import Sequence

from conformance.model.facts import Primitive, Problem, Reading, Server


def listings(server: Server) -> dict[str, Sequence[Primitive]]:
    """Every declaration, served or not, under the list that a client would ask for."""
    return {
        "tools": server.tools,
        "resources": [resource for resource in server.resources if not resource.is_template],
        "resource_templates": [resource for resource in server.resources if resource.is_template],
        "prompts": server.prompts,
    }


def problems(reading: Reading) -> list[Problem]:
    """Each one once, though the servers of a project share theirs."""
    of_servers = (problem for server in reading.servers for problem in server.problems)
    return list(dict.fromkeys([*reading.stray_problems, *of_servers]))
