"""Holds documents to the JSON schemas that the project publishes."""

import json
from pathlib import Path

from click.testing import CliRunner
from jsonschema import Draft202012Validator

from conformance.cli import main

ROOT = Path(__file__).parents[1]


def faults(name, document):
    schema = json.loads((ROOT / f"schemas/{name}.schema.json").read_text())
    return [error.message for error in Draft202012Validator(schema).iter_errors(document)]


def printed(*arguments):
    return json.loads(CliRunner().invoke(main, [*map(str, arguments), "--format", "json"]).stdout)
