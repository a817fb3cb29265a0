"""Follows start-up code within a budget, without running it."""

from conformance.languages.typescript.interpreter.core import Interpreter

__all__ = ["Interpreter"]
