"""Tells cheaply whether a text that does not parse may only be newer than the interpreter.

Importing libcst to find out takes longer than a whole check, and a file being edited is often broken.
For the same reason the commonest of the new constructs, type parameters, is read here.
"""

import ast
import re

# Type parameters, `type` statements, and `except A, B`. Each may be continued on the next line.
_NEWER_STATEMENT = re.compile(
    r"\b(?:def|class)[\s\\]+[^\s(:\[]+[\s\\]*\[|\btype(?:[ \t\f]|\\\n)+[^\s=\[]+[\s\\]*[=\[]"
    r"|\bexcept\b(?![\w. ]*:|\s*\([\w., ]*\)[\w ]*:)"
)
_OPENING = re.compile(r"""(?i)\b(?:[ft]r?|r[ft])("{3}|'{3}|"|')""")
_ESCAPE_OR_QUOTE = re.compile(r"""\\.|["']""", re.DOTALL)
_GENERIC = re.compile(r"[ \t]*(?:async +def|def|class) +\w+(\[[\w ,:.|()\[\]]+?\])[(:]", re.ASCII)
_MAX_GENERICS = 20  # each costs a parse


def may_be_newer(text: str) -> bool:
    """It errs towards yes, and knows the constructs that `lowering` rewrites."""
    return bool(_NEWER_STATEMENT.search(text)) or not all(map(_is_old_string, _OPENING.finditer(text)))


def parse_generics(text: str) -> ast.Module | None:
    """What `lowering` would give, if plain type parameters are all that is new; else None."""
    lines, names = text.split("\n"), set[str]()
    for _ in range(_MAX_GENERICS):
        lowered = "\n".join(lines)
        try:
            module = ast.parse(lowered)
            compile(lowered, "<source>", "exec", dont_inherit=True)
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            found = _GENERIC.match(lines[index])
            if not found or error.offset != found.start(1) + 1 or not (declared := _declared(found[1])):
                return None
            names.update(declared)
            lines[index] = lines[index].replace(found[1], " " * len(found[1]), 1)
        else:
            module.type_parameters = names  # type: ignore[attr-defined]
            return module
    return None


def _declared(parameters: str) -> list[str]:
    """Names with bounds are written as a function's parameters are."""
    try:
        function = ast.parse(f"def _({parameters[1:-1]}): pass").body[0]
    except SyntaxError:
        return []
    assert isinstance(function, ast.FunctionDef)
    return [it.arg for it in function.args.args]


def _is_old_string(opening: re.Match[str]) -> bool:
    text, quote = opening.string, opening[1]
    for mark in _ESCAPE_OR_QUOTE.finditer(text, opening.end()):
        if text.startswith(quote, mark.start()):
            try:
                ast.parse(text[opening.start() : mark.start() + len(quote)])
            except SyntaxError:
                return False
            return True
    return False
