"""The document of `inspect`: what each server would serve."""

from collections.abc import Iterable

from conformance.model.facts import (
    Argument,
    Primitive,
    Problem,
    Prompt,
    Reading,
    Resource,
    Server,
    Tool,
    Unknown,
)
from conformance.model.protocol import known
from conformance.report.inspect.listing import details, listings, problems
from conformance.report.json import Json, location_json


def inspect_document(reading: Reading) -> Json:
    return {
        "servers": [_server(server) for server in reading.servers],
        "problems": [_problem(problem) for problem in problems(reading)],
    }


def _server(server: Server) -> Json:
    declared = listings(server)
    return {
        "name": server.name,
        "language": server.language,
        "framework": server.framework,
        "location": location_json(server.location),
        **_with_doubts({"instructions": server.instructions}, ()),
        **{key: [_primitive(item) for item in items if item.listed] for key, items in declared.items()},
        "not_served": {
            key: [_primitive(item) | {"reason": item.presence} for item in items if not item.listed]
            for key, items in declared.items()
        },
    }


def _primitive(primitive: Primitive) -> Json:
    fields: Json = {"name": primitive.name, "title": primitive.title, "description": primitive.description}
    assumed = list(primitive.assumed)
    if isinstance(primitive, Resource):
        uri_key = "uri_template" if primitive.is_template else "uri"
        fields = {uri_key: primitive.uri, **fields, "mime_type": primitive.mime_type}
        assumed = [uri_key if field == "uri" else field for field in assumed]
    elif isinstance(primitive, Tool | Prompt):
        given = primitive.arguments
        fields["arguments"] = given if isinstance(given, Unknown) else [_argument(each) for each in given]
    fields |= details(primitive)
    fields["location"] = location_json(primitive.location)
    if primitive.presence == "conditional":
        fields["conditional"] = True
    if flaw := primitive.unserved:
        fields["cause"] = {
            "kind": flaw.cause,
            "detail": flaw.detail,
            "location": location_json(flaw.location),
        }
    return _with_doubts(fields, assumed)


def _argument(argument: Argument) -> Json:
    fields = {"name": argument.name, "description": argument.description, "required": argument.required}
    return _with_doubts(fields, argument.assumed)


def _with_doubts(fields: Json, assumed: Iterable[str]) -> Json:
    unknown: list[str] = []
    return dict.fromkeys(fields) | known(fields, unknown) | {"unknown": unknown, "assumed": list(assumed)}


def _problem(problem: Problem) -> Json:
    return {"kind": problem.kind, "detail": problem.detail, "location": location_json(problem.location)}
