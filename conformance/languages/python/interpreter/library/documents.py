"""JSON, YAML and TOML, in which projects keep lists of tools and their texts."""

import json
import tomllib
from collections.abc import Callable
from functools import partial

from conformance.languages.budget import MAX_ITEMS
from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.library.files import text_of
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.operators import safely
from conformance.languages.python.interpreter.values import OPAQUE, Arguments, Value, is_small
from conformance.source.yaml_values import yaml_documents

library = Library()

_MAX_STEPS = 30_000  # that parsing one document may cost
_HARMLESS_OPTIONS = {"Loader", "stream"}


def _yaml(text: str) -> Value:
    import yaml

    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda *_: OPAQUE)
    if "<<" in text:
        yaml_documents(text)  # refuses merges that double at each level
    try:
        return yaml.load(text, Loader)
    except yaml.YAMLError:
        return OPAQUE


def _toml(text: str) -> Value:
    return json.loads(json.dumps(tomllib.loads(text), default=str))  # dates become text


def _load(parse: Callable[[str], Value], pace: int, interpreter: Interpreter, call: Arguments) -> Value:
    """`pace` is how many characters the parser gets through in the time of a step."""
    text = text_of(interpreter, call.get(0, "stream"))
    if not isinstance(text, str) or len(text) > pace * _MAX_STEPS or call.keywords.keys() - _HARMLESS_OPTIONS:
        return OPAQUE
    interpreter.machine.steps += len(text) // pace
    document = safely(parse, str(text))
    return document if is_small(document, 5 * MAX_ITEMS) else OPAQUE


for _names, _parse, _pace in (
    (("json.load", "json.loads", "orjson.loads"), json.loads, 256),
    (("yaml.safe_load", "yaml.load", "yaml.full_load"), _yaml, 16),
    (("tomllib.load", "tomllib.loads", "tomli.load", "tomli.loads", "toml.loads"), _toml, 32),
):
    library.models |= dict.fromkeys(_names, partial(_load, _parse, _pace))
