"""Command-line libraries. No option is given, so each has its default; a required one is unknown."""

import re
from collections.abc import Callable
from functools import partial

from conformance.languages.typescript.interpreter.library.settings import (
    Settings,
    command_line,
    is_command_line,
    once,
)
from conformance.languages.typescript.interpreter.library.table import (
    Inexact,
    Table,
    as_text,
    certain,
    guarded,
    invoke,
    new_array,
    new_object,
)
from conformance.languages.typescript.interpreter.values import (
    ABSENT,
    OPAQUE,
    UNDEFINED,
    Arguments,
    Array,
    Bound,
    External,
    Function,
    Getter,
    Model,
    Native,
    Object,
    Pattern,
    Place,
    Runtime,
    Value,
)

models = Table()

Step = Callable[[Runtime, Arguments], Value]
_STATE = "#"  # starts the keys under which a builder keeps what it was told
_OPTION = "#option "
_COMMAND = "#command "


class _Builder(Object):
    """Its methods give the builder back, unless they give something else than None."""

    __slots__ = ("steps",)

    def __init__(self, born: int, steps: dict[str, Step]) -> None:
        super().__init__(born)
        self.steps = steps

    def member(self, rt: Runtime, key: str) -> Value:
        if key == "then":
            return ABSENT
        if key in ("argv", "args") and key in self.steps:
            return self.steps[key](rt, Arguments((), self.place, self)) if self.place else OPAQUE
        return Native(partial(self._run, self.steps.get(key)))

    def _run(self, step: Step | None, rt: Runtime, call: Arguments) -> Value:
        call.this = self
        try:
            result = step(rt, call) if step else None
        except Inexact:
            result = None
            _doubt(rt, call)
        return self if result is None else result


def _builder(steps: dict[str, Step], rt: Runtime, call: Arguments) -> _Builder:
    builder = _Builder(rt.clock, steps)
    builder.place = call.place
    return builder


def _doubt(rt: Runtime, call: Arguments) -> None:
    rt.put(call.this, "#doubt", True)


def _kept(builder: Object, prefix: str) -> dict[str, Value]:
    return {key.removeprefix(prefix): it for key, it in builder.properties.items() if key.startswith(prefix)}


def _keep(key: str, rt: Runtime, call: Arguments) -> None:
    rt.put(call.this, key, call.get(0) if call.values else True)


def _camel(name: str) -> str:
    return re.sub("-(.)", lambda it: it[1].upper(), name)


def _is_function(value: Value) -> bool:
    return isinstance(value, Function | Bound | Native)


def _fields(rt: Runtime, value: Value) -> dict[str, Value]:
    if (keys := [] if value is UNDEFINED else rt.own_keys(value)) is None:
        raise Inexact
    return {key: rt.get(value, key) for key in keys}


def _names(rt: Runtime, value: Value) -> list[str]:
    items = certain(value.items) if isinstance(value, Array) else [] if value is UNDEFINED else [value]
    return [as_text(rt, it) for it in items]


def _gives_nothing(value: Value) -> bool:
    return value is UNDEFINED or is_command_line(value)


def _run_one(rt: Runtime, actions: list[Callable[[], Value]]) -> None:
    """The user names one of the subcommands."""
    if len(actions) == 1:
        actions[0]()
    elif actions:
        rt.fork(actions)


# commander


def _declare(rt: Runtime, command: Object, flags: Value, default: Value, *, is_required: bool) -> None:
    names = re.findall(r"(?<![\w-])--?([\w-]+)", re.split(r"[<\[]", as_text(rt, flags))[0])
    if not names:
        raise Inexact
    key = _OPTION + _camel(names[-1].removeprefix("no-"))
    if default is UNDEFINED and names[-1].startswith("no-"):
        default = command.properties.get(key, True)
    rt.put(command, key, OPAQUE if is_required and default is UNDEFINED else default)


def _option(is_required: bool, rt: Runtime, call: Arguments) -> None:
    has_parser = _is_function(call.get(2)) or isinstance(call.get(2), Pattern | External)
    _declare(rt, call.this, call.get(0), call.get(3 if has_parser else 2), is_required=is_required)


def _add_option(rt: Runtime, call: Arguments) -> None:
    if not isinstance(option := call.get(0), _Builder):
        raise Inexact
    told = _kept(option, _STATE)
    _declare(rt, call.this, told.get("flags"), told.get("default", UNDEFINED), is_required="required" in told)


def _options(rt: Runtime, call: Arguments) -> Value:
    return OPAQUE if "#doubt" in call.this.properties else Settings(rt, call.place, _kept(call.this, _OPTION))


def _argument(rt: Runtime, call: Arguments) -> None:
    for _ in re.findall(r"[<\[]", as_text(rt, call.get(0))) or [""]:
        rt.put(call.this, f"#argument {len(_kept(call.this, '#argument '))}", True)


def _add_command(rt: Runtime, call: Arguments, command: Value) -> None:
    rt.put(call.this, f"{_COMMAND}{len(_kept(call.this, _COMMAND))}", command)
    if isinstance(call.get(1), Object) and rt.get(call.get(1), "isDefault") is True:
        rt.put(call.this, "#default", command)


def _command(rt: Runtime, call: Arguments) -> Value:
    if isinstance(call.get(1), str):  # a program of its own
        return None
    command = _builder(_COMMANDER, rt, call)
    if re.search(r"[<\[]", as_text(rt, call.get(0))):
        _argument(rt, Arguments(call.values, call.place, command))
    _add_command(rt, call, command)
    return command


def _act(rt: Runtime, call: Arguments, command: Value, depth: int = 0) -> None:
    if not isinstance(command, _Builder) or depth > 3:
        return
    told = _kept(command, _STATE)
    if "default" in told:
        _act(rt, call, told["default"], depth + 1)
    elif "action" in told:
        options = _options(rt, Arguments((), call.place, command))
        operands = [OPAQUE] * len(_kept(command, "#argument "))
        invoke(rt, call, told["action"], *operands, options, command, this=command)
    else:
        _run_one(rt, [partial(_act, rt, call, it, depth + 1) for it in _kept(command, _COMMAND).values()])


def _parse_commander(rt: Runtime, call: Arguments) -> None:
    if not _gives_nothing(call.get(0)):
        _doubt(rt, call)
    _act(rt, call, call.this)


def _new_option(rt: Runtime, call: Arguments) -> Value:
    option = _builder(
        {"default": partial(_keep, "#default"), "makeOptionMandatory": partial(_keep, "#required")}, rt, call
    )
    option.properties["#flags"] = call.get(0)
    return option


def _text_or_builder(rt: Runtime, call: Arguments) -> Value:
    return None if call.values else OPAQUE


_COMMANDER: dict[str, Step] = {
    "option": partial(_option, False),
    "requiredOption": partial(_option, True),
    "addOption": _add_option,
    "opts": _options,
    "argument": _argument,
    "arguments": _argument,
    "addArgument": lambda rt, call: _argument(rt, Arguments([""], call.place, call.this)),
    "action": partial(_keep, "#action"),
    "command": _command,
    "addCommand": lambda rt, call: _add_command(rt, call, call.get(0)),
    "parse": _parse_commander,
    "parseAsync": _parse_commander,
    **dict.fromkeys(("name", "version", "description"), _text_or_builder),
    **dict.fromkeys(("setOptionValue", "setOptionValueWithSource", "storeOptionsAsProperties"), _doubt),
    **dict.fromkeys(
        ("args", "optsWithGlobals", "getOptionValue", "getOptionValueSource"), lambda rt, call: OPAQUE
    ),
}
for _package in ("commander", "@commander-js/extra-typings"):
    models.model(f"{_package}.Command", f"{_package}.createCommand")(partial(_builder, _COMMANDER))
    models.model(f"{_package}.Option")(_new_option)
GETTERS: dict[str, Model] = {
    "commander.program": Getter(lambda rt, place: once(rt, "program", lambda: _program(rt, place)))
}


def _program(rt: Runtime, place: Place) -> Value:
    program = _builder(_COMMANDER, rt, Arguments((), place))
    program.born = 0
    return program


# yargs


def _yargs_option(rt: Runtime, call: Arguments) -> None:
    given = {str(call.get(0)): call.get(1)} if isinstance(call.get(0), str) else _fields(rt, call.get(0))
    for name, declaration in given.items():
        fields = _fields(rt, declaration)
        value = fields.get("default", UNDEFINED)
        is_required = any(
            rt.truth(fields.get(it)) is not False for it in ("demandOption", "demand", "required")
        )
        is_coerced = "coerce" in fields and value is not UNDEFINED  # one that is not given is left alone
        is_converted = is_coerced or _is_function(value) or fields.get("type") == "count"
        if (fields.get("type") == "array" or "array" in fields) and not isinstance(value, Array):
            is_converted = value is not UNDEFINED
        if is_converted or (is_required and value is UNDEFINED):
            value = OPAQUE
        for spelling in _spellings(rt, call.this, name, _names(rt, fields.get("alias", UNDEFINED))):
            rt.put(call.this, _OPTION + spelling, value)


def _spellings(rt: Runtime, parser: Object, name: str, aliases: list[str]) -> list[str]:
    configuration = _fields(rt, parser.properties.get("#configuration", UNDEFINED))
    names = [name] if configuration.get("strip-aliased") is True else [name, *aliases]
    if configuration.get("camel-case-expansion") is False:
        return names
    return [*(() if configuration.get("strip-dashed") is True else names), *map(_camel, names)]


def _yargs_unknown(rt: Runtime, call: Arguments, names: list[str]) -> None:
    for name in names:
        rt.put(call.this, _OPTION + name, OPAQUE)
        rt.put(call.this, _OPTION + _camel(name), OPAQUE)


def _yargs_command(rt: Runtime, call: Arguments) -> None:
    fields = _fields(rt, call.get(0)) if len(call.values) == 1 else {}
    usage = _names(rt, fields.get("command", call.get(0)))
    _yargs_unknown(rt, call, re.findall(r"[<\[]([\w-]+)", " ".join(usage)))
    parts = [fields.get("builder", call.get(2)), fields.get("handler", call.get(3))]
    is_default = any(it.startswith(("$0", "*")) for it in usage)
    key = "#default" if is_default else f"{_COMMAND}{len(_kept(call.this, _COMMAND))}"
    rt.put(call.this, key, new_array(rt, call, parts))


def _yargs_run(rt: Runtime, call: Arguments, command: Value) -> None:
    if not isinstance(command, Array):
        raise Inexact
    builder, handler = command.items
    if _is_function(builder):
        invoke(rt, call, builder, call.this)
    else:
        _yargs_option(rt, Arguments([builder], call.place, call.this))
    if handler is not UNDEFINED:
        invoke(rt, call, handler, _options(rt, call))


def _parse_yargs(rt: Runtime, call: Arguments) -> Value:
    if not _gives_nothing(call.get(0)):
        _doubt(rt, call)
    default = call.this.properties.get("#default")
    commands = [default] if default else _kept(call.this, _COMMAND).values()
    _run_one(rt, [partial(guarded(partial(_yargs_run, command=it)), rt, call) for it in commands])
    return _options(rt, call)


def _yargs_alias(rt: Runtime, call: Arguments) -> None:
    names = _names(rt, call.get(0)) + _names(rt, call.get(1))
    if not {"help", "version"} & set(names):
        raise Inexact


_YARGS: dict[str, Step] = {
    **dict.fromkeys(("option", "options"), _yargs_option),
    **dict.fromkeys(("parse", "parseSync", "parseAsync", "argv"), _parse_yargs),
    **dict.fromkeys(
        ("positional", "demandOption", "coerce", "count"),
        lambda rt, call: _yargs_unknown(rt, call, _names(rt, call.get(0))),
    ),
    **dict.fromkeys(
        ("default", "defaults", "middleware", "config", "pkgConf", "commandDir", "demand"), _doubt
    ),
    "alias": _yargs_alias,
    "parserConfiguration": partial(_keep, "#configuration"),
    "command": _yargs_command,
    "terminalWidth": lambda rt, call: OPAQUE,
}


@models.model("yargs", "yargs/yargs")
def _yargs(rt: Runtime, call: Arguments) -> Value:
    builder = _builder(_YARGS, rt, call)
    builder.properties.update({f"{_OPTION}_": OPAQUE, f"{_OPTION}$0": OPAQUE})
    if not _gives_nothing(call.get(0)):
        builder.properties["#doubt"] = True
    return builder


models.model("yargs/helpers.hideBin")(
    lambda rt, call: command_line(rt) if is_command_line(call.get(0)) else OPAQUE
)


@models.model("minimist")
def _minimist(rt: Runtime, call: Arguments) -> Value:
    fields = _fields(rt, call.get(1))
    flags = fields.get("boolean", UNDEFINED)
    values: dict[str, Value] = dict.fromkeys([] if isinstance(flags, bool) else _names(rt, flags), False)
    values |= _fields(rt, fields.get("default", UNDEFINED))
    for name, others in _fields(rt, fields.get("alias", UNDEFINED)).items():
        names = [name, *_names(rt, others)]
        if known := [values[it] for it in names if it in values]:
            values |= dict.fromkeys(names, known[0] if len(known) == 1 else OPAQUE)
    if not is_command_line(call.get(0)) or any("." in it for it in values):
        raise Inexact
    return Settings(rt, call.place, {"_": command_line(rt), **values})


@models.model("util.parseArgs")
def _parse_args(rt: Runtime, call: Arguments) -> Value:
    fields = _fields(rt, call.get(0))
    if not _gives_nothing(fields.get("args", UNDEFINED)):
        raise Inexact
    options = _fields(rt, fields.get("options", UNDEFINED))
    values = Settings(rt, call.place, {name: rt.get(it, "default") for name, it in options.items()})
    return new_object(rt, call, {"values": values, "positionals": command_line(rt), "tokens": OPAQUE})
