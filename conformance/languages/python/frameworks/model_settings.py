"""What a pydantic model says of its own schema, apart from its fields."""

import ast

from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.values import Class, Function, Value, is_complete

_OWN_SCHEMA = ("__get_pydantic_json_schema__", "__get_pydantic_core_schema__")
_SERIALIZERS = ("computed_field", "field_serializer", "model_serializer")
# Settings that change the schema in ways that are not worked out.
_UNFOLLOWED = (
    "use_attribute_docstrings",
    "json_schema_mode_override",
    "json_encoders",
    "str_min_length",
    "str_max_length",
    "ser_json_timedelta",
    "ser_json_temporal",
    "ser_json_bytes",
)


def settings_of(interpreter: Interpreter, cls: Class) -> dict[str, Value] | None:
    """Its configuration, merged over its bases'. None if the schema cannot be worked out from it."""
    settings: dict[str, Value] = {}
    for base in (it for it in reversed(cls.ancestry) if isinstance(it, Class)):
        given = base.values.get("model_config", base.values.get("__pydantic_config__", {}))
        if isinstance(inner := base.values.get("Config"), Class):
            given = inner.values
        if (
            not isinstance(given, dict)
            or not is_complete(given)
            or any(map(_configures, base.node.decorator_list))
        ):
            return None
        settings |= given
        for keyword in base.node.keywords:
            if keyword.arg is None:
                return None
            settings[keyword.arg] = interpreter.evaluate(keyword.value, base.parent or base.module)
    return None if any(map(settings.get, _UNFOLLOWED)) or writes_own_schema(cls) else settings


def writes_own_schema(cls: Class) -> bool:
    return any(map(cls.method, _OWN_SCHEMA))


def has_serializer(cls: Class) -> bool:
    """Whether what it writes may differ from its fields."""
    return any(
        _last_name(decorator) in _SERIALIZERS
        for base in cls.ancestry
        if isinstance(base, Class)
        for member in base.values.values()
        if isinstance(member, Function)
        for decorator in getattr(member.node, "decorator_list", ())
    )


def _configures(decorator: ast.expr) -> bool:
    keywords = [it.arg for it in getattr(decorator, "keywords", ())]
    return "config" in keywords or _last_name(decorator) == "with_config"


def _last_name(decorator: ast.expr) -> str:
    named = decorator.func if isinstance(decorator, ast.Call) else decorator
    return named.attr if isinstance(named, ast.Attribute) else getattr(named, "id", "")
