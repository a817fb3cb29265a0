"""The methods that the compiler or Lombok writes: those of enums, records, accessors and builders."""

from conformance.languages.java.interpreter.objects import Objects
from conformance.languages.java.interpreter.values import Call, Instance, TypeName, Value, is_open
from conformance.languages.java.syntax.declarations import Class

_BUILDER = "lombok.Builder"


def answer(run: Objects, call: Call) -> Value | None:
    data = call.receiver.data
    if owner := run.names.classes.get(call.type):
        return _static(run, call, owner)
    if isinstance(data, Instance) and data.type == _BUILDER:
        return _build(run, call, data)
    return _method(run, call, data, data.owner) if isinstance(data, Instance) and data.owner else None


def _static(run: Objects, call: Call, owner: Class) -> Value | None:
    match owner.kind, call.name, call.given:
        case "enum", "values", []:
            return run.items(call.site, run.constants_of(owner), "array")
        case "enum", "valueOf", [str(name)]:
            return next((each for each in run.constants_of(owner) if each.data.constant == name), None)
        case _, "builder", [] if _BUILDER in run.names.annotated(owner, owner):
            return call.site.of(Instance(_BUILDER, run.clock, constant=owner.qualified))
    return None


def _build(run: Objects, call: Call, builder: Instance) -> Value | None:
    owner = run.names.classes[builder.constant]
    if call.name == "build":
        fields = run.generated_parameters(owner)[-1]
        given = [builder.get(it.name) or run.initial(it, owner) for it in fields]
        return run.construct(owner, given, call.site)
    if call.name in owner.fields:
        run.set_field(builder, call.name, call.arguments[0])
    else:
        for field in owner.fields.values():
            if "lombok.Singular" in run.names.annotated(field, owner):
                run.set_field(builder, field.name, call.site.opaque())
    return call.receiver


def _method(run: Objects, call: Call, this: Instance, owner: Class) -> Value | None:
    match call.name, call.given:
        case "getClass", []:
            return call.site.of(TypeName(owner.qualified, True))
        case "name" | "toString", [] if this.constant:
            return call.site.of(this.constant)
        case "equals", [other] if this.constant and not is_open(other):
            return call.site.of(other is this)
        case name, [] if owner.kind == "record":
            return this.get(name)
    if not any("lombok" in each.file.source.text for each in run.names.lineage(owner)):
        return None
    stem = call.name[2:] if call.name.startswith("is") else call.name[3:]
    name = next((it for it in (call.name, stem[:1].lower() + stem[1:]) if it in this.fields), "")
    if name and len(call.arguments) == 1 and not call.name.startswith("with"):
        run.set_field(this, name, call.arguments[0])
        return call.receiver
    return this.get(name) if name and not call.arguments else None
