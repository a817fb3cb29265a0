"""Optional settings: environment variables and command-line flags, all taken as unset."""

from functools import partial

from conformance.languages.python.interpreter.core import Interpreter
from conformance.languages.python.interpreter.library.builtin import first
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import (
    ABSENT,
    OPAQUE,
    Arguments,
    External,
    Function,
    Instance,
    Native,
    OneOf,
    Value,
    either,
)

library = Library()
GETTERS = ("os.getenv", "os.environ.get", "os.environ.setdefault", "os.environ.pop")
_PARSER = "argparse.ArgumentParser"
_UNSET_ACTIONS = {"store_true": False, "store_false": True}


@library.model(*GETTERS)
def _getenv(interpreter: Interpreter, call: Arguments) -> Value:
    interpreter.machine.assuming = True
    return call.get(1, "default")


def _destination(call: Arguments) -> str | None:
    flags = [flag for flag in call.positional if isinstance(flag, str)]
    name = next((it for it in flags if not it.startswith("-")), None) or next(
        (it for it in flags if it.startswith("--")), None
    )
    name = call.keywords.get("dest", name or next(iter(flags), None))
    return name.partition("/")[0].strip().lstrip("-").replace("-", "_") if isinstance(name, str) else None


@library.model(f"{_PARSER}.__init__")
def _parser(interpreter: Interpreter, call: Arguments) -> None:
    first(call).state = {}
    _inherit(interpreter, call)


@library.model(f"{_PARSER}.add_parser")
def _inherit(interpreter: Interpreter, call: Arguments) -> Value:
    """Subcommands share their parser's defaults: which one is chosen is not known."""
    for parent in interpreter.elements(call.keywords.get("parents", ())):
        _defaults(call).update(_defaults(call.replaced([parent])))
    return first(call)


def _defaults(call: Arguments) -> dict[str, Value]:
    state = getattr(first(call), "state", None)
    return state if isinstance(state, dict) else {}


@library.model(
    f"{_PARSER}.add_argument_group", f"{_PARSER}.add_mutually_exclusive_group", f"{_PARSER}.add_subparsers"
)
def _group(interpreter: Interpreter, call: Arguments) -> Value:
    return first(call)


@library.model(f"{_PARSER}.add_argument")
def _add_argument(interpreter: Interpreter, call: Arguments) -> None:
    flag, action = call.get(1, ""), call.keywords.get("action")
    optional = (isinstance(flag, str) and flag.startswith("-")) or call.keywords.get("nargs") in ("?", "*")
    if optional and not call.keywords.get("required") and (name := _destination(call)):
        default = call.get(None, "default", _UNSET_ACTIONS.get(action) if isinstance(action, str) else None)
        if isinstance(default, str) and "type" in call.keywords:
            default = interpreter.call(call.keywords["type"], call.replaced([default]))
        _defaults(call).setdefault(name, default)


@library.model(f"{_PARSER}.set_defaults")
def _set_defaults(interpreter: Interpreter, call: Arguments) -> None:
    defaults = _defaults(call)
    for name, value in call.keywords.items():
        defaults[name] = (
            either([defaults[name], value]) if isinstance(defaults.get(name), Function | OneOf) else value
        )


@library.model(f"{_PARSER}.parse_args")
def _parse_args(interpreter: Interpreter, call: Arguments) -> Value:
    parsed = Instance(interpreter.machine.clock, External("argparse.Namespace"))
    parsed.values.update(_defaults(call))
    parsed.assumed.update(parsed.values)
    return parsed


@library.model(f"{_PARSER}.parse_known_args")
def _parse_known_args(interpreter: Interpreter, call: Arguments) -> Value:
    return _parse_args(interpreter, call), []


@library.model("click.option", "rich_click.option", "asyncclick.option")
def _click_option(interpreter: Interpreter, call: Arguments) -> Value:
    return Native(partial(_declare_option, interpreter, call))


def _declare_option(interpreter: Interpreter, option: Arguments, call: Arguments) -> Value:
    function, name = first(call), _destination(option)
    if isinstance(function, Function) and name:
        given = option.keywords
        default = option.get(None, "default", ABSENT)
        if isinstance(default, Function):
            default = interpreter.call(default, option.replaced([]))
        if default is ABSENT:
            is_flag = given.get("is_flag") or any(
                "/" in it for it in option.positional if isinstance(it, str)
            )
            default = 0 if given.get("count") else () if given.get("multiple") else False if is_flag else None
        function.options[name] = OPAQUE if given.get("required") or given.get("callback") else default
    return function
