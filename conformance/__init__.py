"""Check MCP servers from their sources, and prove each verdict by injecting defects.

The names in `__all__` are the public interface. Every module of the package is internal.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

__all__ = [
    "Argument",
    "CheckResult",
    "Finding",
    "InspectResult",
    "Location",
    "Mutant",
    "MutateResult",
    "Primitive",
    "Server",
    "UsageError",
    "check",
    "inspect",
    "mutate",
]

if TYPE_CHECKING:
    from conformance.api import (
        Argument,
        CheckResult,
        Finding,
        InspectResult,
        Location,
        Mutant,
        MutateResult,
        Primitive,
        Server,
        check,
        inspect,
        mutate,
    )
    from conformance.model.errors import UsageError

# Importing a subpackage binds its name here, over any function of that name. So these two can be called.
_ALSO_SUBPACKAGES = ("check", "mutate")


class _CallableSubpackage(ModuleType):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return getattr(import_module("conformance.api"), self.__name__.rpartition(".")[2])(*args, **kwargs)


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        if name in _ALSO_SUBPACKAGES and type(value) is ModuleType:
            value.__class__ = _CallableSubpackage
        super().__setattr__(name, value)

    def __getattr__(self, name: str) -> Any:
        if name in _ALSO_SUBPACKAGES:
            subpackage = import_module(f"conformance.{name}")
            setattr(self, name, subpackage)
            return subpackage
        if name in __all__:
            return getattr(import_module("conformance.api"), name)
        raise AttributeError(f"module 'conformance' has no attribute '{name}'")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *__all__})


sys.modules[__name__].__class__ = _Package
