"""The plug-ins that a project declares in its own manifest. Any other group is not known."""

from functools import reduce

from conformance.languages.python.frameworks.registry import Reader
from conformance.languages.python.interpreter.library.builtin import first
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import OPAQUE, Arguments, External, Instance, Value

library = Library()
library.aliases["importlib_metadata"] = "importlib.metadata"

_POINT, _POINTS = "importlib.metadata.EntryPoint", "importlib.metadata.EntryPoints"


@library.model("importlib.metadata.entry_points", "pkg_resources.iter_entry_points")
def _entry_points(reader: Reader, call: Arguments) -> Value:
    clock, group, name = reader.interpreter.machine.clock, call.get(0, "group"), call.get(1, "name")
    if group is None:
        return Instance(clock, External(_POINTS))
    declared = [it for it in reader.manifest.entry_points if it.group == group]
    if not declared or not isinstance(name, str | None):
        return OPAQUE
    points = []
    for it in declared:
        if name in (None, it.name):
            module, _, attribute = it.target.partition(":")
            points.append(point := Instance(clock, External(_POINT)))
            point.values.update(
                name=it.name, group=it.group, value=it.target, module=module, attr=attribute or None
            )
    return points


@library.model(f"{_POINTS}.select")
def _select(reader: Reader, call: Arguments) -> Value:
    return _entry_points(reader, call.shifted(dropped=1))


@library.model(f"{_POINTS}.get")
def _get(reader: Reader, call: Arguments) -> Value:
    return _entry_points(reader, call.replaced(call.positional[1:2]))


@library.model(f"{_POINT}.load")
def _load(reader: Reader, call: Arguments) -> Value:
    target = reader.interpreter.attribute(first(call), "value")
    if not isinstance(target, str):
        return OPAQUE
    module, _, attribute = target.partition(":")
    steps = filter(None, attribute.split("."))
    return reduce(reader.interpreter.attribute, steps, reader.interpreter.imported(module, call.file))
