"""Starts a real server and asks it, with the official client, what it serves."""

import asyncio
import shutil
import subprocess
import sys

from mcp import Client, StdioServerParameters

TIME_LIMIT = 120


def python_server(script):
    quiet = {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_SHOW_SERVER_BANNER": "false"}
    return StdioServerParameters(command=sys.executable, args=["-B", str(script)], env=quiet)


def maven(project, *arguments):
    done = subprocess.run(["mvn", "-B", "-q", *arguments], cwd=project, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def java_server(project, scratch, jar):
    """Builds a copy, so that the checkout gains no target folder."""
    copy = shutil.copytree(project, scratch / project.name, ignore=shutil.ignore_patterns("target"))
    maven(copy, "package")
    return StdioServerParameters(command="java", args=["-jar", str(copy / "target" / jar)])


def quarkus_server(project, scratch):
    return java_server(project, scratch, "quarkus-app/quarkus-run.jar")


def spring_server(project, scratch):
    return java_server(project, scratch, "catalogue.jar")


def ask(server, question):
    """The result of `await question(client)` in one session."""

    async def session():
        async with asyncio.timeout(TIME_LIMIT), Client(server, mode="legacy") as client:
            return await question(client)

    return asyncio.run(session())


async def served(client):
    """The four listings, in the shape of `inspected`."""
    tools = (await client.list_tools()).tools
    prompts = (await client.list_prompts()).prompts
    resources = (await client.list_resources()).resources
    templates = (await client.list_resource_templates()).resource_templates
    return {
        "tools": {
            tool.name: (tool.description or None, _schema_arguments(tool.input_schema)) for tool in tools
        },
        "prompts": {
            prompt.name: (
                prompt.description or None,
                {
                    item.name: (item.description or None, bool(item.required))
                    for item in prompt.arguments or ()
                },
            )
            for prompt in prompts
        },
        "resources": {str(item.uri): item.description or None for item in resources},
        "resource_templates": {item.uri_template: item.description or None for item in templates},
    }


def _schema_arguments(schema):
    return {
        name: (field.get("description") or None, name in schema.get("required", ()))
        for name, field in schema.get("properties", {}).items()
    }


def inspected(server):
    """One entry of `servers` in `inspect --format json`, in the shape of `served`."""

    def with_arguments(primitives):
        return {
            primitive["name"]: (
                primitive["description"],
                {item["name"]: (item["description"], item["required"]) for item in primitive["arguments"]},
            )
            for primitive in primitives
        }

    return {
        "tools": with_arguments(server["tools"]),
        "prompts": with_arguments(server["prompts"]),
        "resources": {item["uri"]: item["description"] for item in server["resources"]},
        "resource_templates": {
            item["uri_template"]: item["description"] for item in server["resource_templates"]
        },
    }
