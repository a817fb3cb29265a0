"""What pydantic knows of libraries' types: the schema of each, and the marks that `Annotated` may carry."""

from functools import partial

from conformance.languages.python.interpreter.instances import FIELD
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import (
    OPAQUE,
    Arguments,
    External,
    Instance,
    Subscripted,
    Value,
)

library = Library()

Schema = dict[Value, Value]

WITH_SCHEMA = "pydantic.WithJsonSchema"
SKIP_SCHEMA = "pydantic.json_schema.SkipJsonSchema"
JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", type(None): "null"}

_FORMATS = {
    "binary": "builtins.bytes pydantic.StrictBytes",
    "date-time": "datetime.datetime pydantic.AwareDatetime pydantic.NaiveDatetime pydantic.PastDatetime"
    " pydantic.FutureDatetime",
    "date": "datetime.date pydantic.PastDate pydantic.FutureDate",
    "time": "datetime.time",
    "duration": "datetime.timedelta",
    "path": "pathlib.Path pathlib.PurePath pathlib.PosixPath pathlib.PurePosixPath pydantic.NewPath",
    "file-path": "pydantic.FilePath",
    "directory-path": "pydantic.DirectoryPath",
    "uuid": "uuid.UUID",
    "uuid4": "pydantic.UUID4",
    "email": "pydantic.EmailStr",
    "ipv4": "ipaddress.IPv4Address",
    "ipv6": "ipaddress.IPv6Address",
    "ipvanyaddress": "pydantic.IPvAnyAddress",
    "regex": "re.Pattern typing.Pattern",
}
_SIGNS = {
    "Positive": "exclusiveMinimum",
    "Negative": "exclusiveMaximum",
    "NonNegative": "minimum",
    "NonPositive": "maximum",
}
_URL: Schema = {"type": "string", "format": "uri", "minLength": 1}
SIMPLE: dict[str, Schema] = {
    **{f"builtins.{kind.__name__}": {"type": name} for kind, name in JSON_TYPES.items()},
    **{
        f"pydantic.Strict{kind.__name__.title()}": {"type": JSON_TYPES[kind]}
        for kind in (bool, int, float, str)
    },
    **{
        f"pydantic.{sign}{kind.__name__.title()}": {"type": JSON_TYPES[kind], bound: 0}
        for sign, bound in _SIGNS.items()
        for kind in (int, float)
    },
    **{name: {"type": "string", "format": it} for it, names in _FORMATS.items() for name in names.split()},
    "pydantic.FiniteFloat": {"type": "number"},
    "pydantic.SecretStr": {"type": "string", "format": "password", "writeOnly": True},
    "pydantic.AnyUrl": _URL,
    "pydantic.AnyHttpUrl": _URL,
    "pydantic.HttpUrl": _URL | {"maxLength": 2083},
    "typing.Any": {},
    "builtins.object": {},
}

# Each mark that stands for keywords of `Field`, with those that its positional arguments give.
_BOUNDS = {
    **{f"annotated_types.{name.title()}": (name,) for name in ("gt", "ge", "lt", "le")},
    "annotated_types.MultipleOf": ("multiple_of",),
    "annotated_types.MinLen": ("min_length",),
    "annotated_types.MaxLen": ("max_length",),
    "annotated_types.Len": ("min_length", "max_length"),
    "annotated_types.Interval": (),
    "pydantic.StringConstraints": (),
}
BOUNDS = tuple(_BOUNDS)
_CONSTRAINED = {"conint": "int", "confloat": "float", "constr": "str", "conlist": "list", "conset": "set"}


def _mark(names: tuple[str, ...], _: object, call: Arguments) -> None:
    mark, *given = call.positional
    mark.values.update(dict(zip(names, given, strict=False)) | call.keywords)
    if mark.is_a("annotated_types.Len") and mark.values.get("min_length") == 0:
        del mark.values["min_length"]


def _constrained(kind: str, _: object, call: Arguments) -> Value:
    """`conint(ge=1)` is `Annotated[int, Field(ge=1)]`."""
    if call.is_open:
        return OPAQUE
    base: Value = External(f"builtins.{kind}")
    if kind in ("list", "set"):
        base = Subscripted(base, (call.get(0, "item_type", OPAQUE),))
    ignored = ("item_type", "strip_whitespace", "to_lower", "to_upper", "ascii_only")
    keywords = {key: it for key, it in call.keywords.items() if key not in ignored}
    field = Instance(0, External(FIELD), call.replaced([], keywords))
    field.values.update(keywords)
    return Subscripted(External("typing.Annotated"), (base, field))


for _name, _positional in (_BOUNDS | {WITH_SCHEMA: ("json_schema", "mode")}).items():
    library.models[f"{_name}.__init__"] = partial(_mark, _positional)
for _name, _kind in _CONSTRAINED.items():
    library.models[f"pydantic.{_name}"] = partial(_constrained, _kind)
for _name in (*SIMPLE, *library.models):
    if _name.startswith("pydantic."):
        _short = _name.split(".")[1]
        library.aliases |= {
            f"pydantic.{module}.{_short}": f"pydantic.{_short}"
            for module in ("types", "networks", "json_schema")
        }
