"""Prints what the installed release of a package has, as JSON. sdk_tables.py runs it once for each release.

Usage: python sdk_probe.py [PACKAGE]. The notation of the facts is that of startup/tables.py.
"""

import contextlib
import importlib
import importlib.metadata
import importlib.util
import inspect
import json
import pkgutil
import re
import sys
import warnings
from pathlib import Path
from typing import Any

SERVER_CLASSES = ("FastMCP", "MCPServer", "Server")
# Slow to import, or of no use to a server. Only their existence is recorded.
LEFT_UNREAD = re.compile(r"\.(_\w+|cli|client|contrib|experimental|providers|v1|mypy|deprecated|apps)(\.|$)")
HANDLERS = {"*": lambda *values: "", "**": lambda **values: "", "_": lambda _value: "", "": lambda value: ""}

owners: dict[str, set[str]] = {}


def words_of(thing: Any) -> set[str]:
    try:
        return set(re.findall(r"[A-Za-z_]\w*", inspect.getsource(thing)))
    except (OSError, TypeError):
        return set()


def read_module(name: str, folder: Path | None) -> None:
    facts = owners[name] = {"."}
    for child in pkgutil.iter_modules([str(folder)] if folder else []):
        facts.add(f"{child.name}={name}.{child.name}")
        if folder and not LEFT_UNREAD.search(f".{child.name}"):
            read_module(f"{name}.{child.name}", folder / child.name if child.ispkg else None)
    children = {fact.partition("=")[0] for fact in facts}
    # A folder without `__init__.py` can be imported too.
    facts.update(
        it.name for it in (folder.iterdir() if folder else ()) if it.is_dir() and it.name not in children
    )
    facts.discard("__pycache__")
    try:
        module = importlib.import_module(name)
    except Exception:  # it needs an extra, or only says where it went
        facts.update([] if is_tombstone(name) else ["*"])
        return
    candidates = {*dir(module), *getattr(module, "__all__", ())}
    if hook := vars(module).get("__getattr__"):
        candidates |= words_of(module) | words_of(inspect.getmodule(hook))
        if hasattr(module, "no_such_name"):
            facts.add("*")
    # A member may hide the module of its name, and a module may be entered under a second name.
    hidden = {it for it in children if not inspect.ismodule(vars(module).get(it, module))}
    facts -= {f"{it}={name}.{it}" for it in hidden}
    second_names = {
        it.rpartition(".")[2] for it in list(sys.modules) if it.rpartition(".")[0] == name
    } - children
    facts |= hidden | second_names
    for member in candidates - children - second_names:
        if not member.startswith("__"):
            facts.update(member_facts(module, member))


def is_tombstone(name: str) -> bool:
    """Whether the module is only there to raise an error that names its successor."""
    spec = None
    with contextlib.suppress(Exception):
        spec = importlib.util.find_spec(name)
    return bool(spec and spec.origin and re.search(r"(?m)^raise ", Path(spec.origin).read_text()))


def member_facts(module: Any, name: str) -> list[str]:
    try:
        value = getattr(module, name)
    except Exception as error:
        needs_extra = isinstance(error, ImportError) and name in getattr(module, "__all__", ())
        return [name] if needs_extra else []
    home = str(getattr(value, "__module__", ""))
    is_own = home.startswith(package) and not LEFT_UNREAD.search(home.replace("._types", ""))
    if package == "pydantic" or name.startswith("_") or not is_own:
        return [name]
    if not (inspect.isclass(value) or inspect.isfunction(value)):
        return [name]
    owner = f"{value.__qualname__}@{home}"
    if owner not in owners:
        is_server = value.__name__ in SERVER_CLASSES
        owners[owner] = server_facts(owner, value) if is_server else {"*", *call_facts(value)}
    return [name] if owners[owner] == {"*", "(*"} else [f"{name}={owner}"]


def call_facts(callee: Any, *, is_method: bool = False) -> set[str]:
    if hasattr(callee, "model_fields"):
        return {"(*", *required_fields(callee)}
    try:
        parameters = list(inspect.signature(callee, follow_wrapped=False).parameters.values())[is_method:]
    except (TypeError, ValueError):
        return {"(*"}
    if inspect.isclass(callee) and type(callee).__call__ is not type.__call__:
        return {"(*"}
    named = [it for it in parameters if it.kind in (it.POSITIONAL_OR_KEYWORD, it.KEYWORD_ONLY)]
    return {
        *(f"({it.name}" for it in named),
        *(f"!{it.name}" for it in named if it.default is it.empty),
        *("(*" for it in parameters if it.kind is it.VAR_KEYWORD),
    }


def required_fields(model: Any) -> set[str]:
    """Those that the model really misses when it is given nothing: a validator may fill others."""
    try:
        model()
    except Exception as error:
        errors = error.errors() if hasattr(error, "errors") else []
        missed = {it["loc"][0] for it in errors if it["type"] == "missing" and it["loc"]}
        fills_in = any(
            it.info.mode != "after" for it in model.__pydantic_decorators__.model_validators.values()
        )
        by_name = model.model_config.get("populate_by_name") or model.model_config.get("validate_by_name")
        return {
            "!" + "|".join(sorted({field.alias or name, *([name] if by_name else [])}))
            for name, field in model.model_fields.items()
            if {name, field.alias} & missed and not fills_in
        }
    return set()


def server_facts(owner: str, cls: Any) -> set[str]:
    try:
        server = cls("probe")
    except Exception:
        return {"*", "(*"}
    facts = call_facts(cls)
    if "(*" in facts and refuses(lambda: cls("probe", no_such_keyword=None)):
        facts.remove("(*")
        words = (it for it in words_of(inspect.getmodule(cls)) if it.islower() and f"({it}" not in facts)
        facts |= {f"({it}" for it in words if not refuses(lambda it=it: cls("probe", **{it: None}))}
    if hasattr(cls, "__getattr__"):
        facts.add("*")
    for name in dir(server):
        method = inspect.getattr_static(cls, name, None)
        if inspect.isfunction(method) and not name.startswith("_"):
            owners[f"{name}.{owner}"] = {"*", *call_facts(method, is_method=True)}
            facts.add(f"{name}={name}.{owner}")
        elif not name.startswith("_"):
            facts.add(name)
    for kind in ("tool", "prompt"):
        refused = {mark for mark in HANDLERS if refuses_handler(cls("probe"), kind, HANDLERS[mark])}
        if "" not in refused:
            facts |= {f"-{kind}{mark}" for mark in refused}
    return facts


def refuses(attempt: Any, error: type[Exception] = TypeError) -> bool:
    try:
        attempt()
    except Exception as raised:
        return isinstance(raised, error)
    return False


def refuses_handler(server: Any, kind: str, handler: Any) -> bool:
    handler.__name__ = "probe"
    return refuses(lambda: getattr(server, kind)()(handler), Exception)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    package = "".join(sys.argv[1:])
    with contextlib.redirect_stdout(sys.stderr):
        if package:
            read_module(package, Path(importlib.import_module(package).__path__[0]))
    installed = list(importlib.metadata.distributions())
    found = {
        "owners": {owner: sorted(facts) for owner, facts in owners.items()},
        "distributions": [it.name for it in installed],
        "modules": sorted({file.parts[0].partition(".")[0] for it in installed for file in it.files or ()}),
        "requires": [each for it in installed if it.name.startswith("fastmcp") for each in it.requires or ()],
    }
    json.dump(found, sys.stdout)
