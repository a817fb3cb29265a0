"""Which names a piece of code may bind. Every answer errs on the side of too many."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from conformance.languages.python.interpreter.mentions import BLOCKS, nodes_in, statements_in
from conformance.languages.python.syntax.parsing import parse
from conformance.languages.python.syntax.spelling import spelling
from conformance.languages.python.syntax.walking import nodes_of, own_nodes, per_node
from conformance.source.files import SourceFile

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
_BINDS_UNSEEN = frozenset(
    ["globals", "locals", "vars", "exec", "eval", "f_globals", "modules", "global_enum"]
)


def bound_by(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Once for each binding. `*` stands for a star import."""
    return chain.from_iterable(map(names_bound, nodes))


@per_node
def names_bound(node: ast.AST) -> tuple[str, ...]:
    if isinstance(node, _DEFINITIONS):
        return (node.name,)
    return tuple(_binding_names(nodes_of(node)))


def _binding_names(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.expr):
            if type(node) is ast.Name and not isinstance(node.ctx, ast.Load):
                yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
            yield name


def module_names(file: SourceFile) -> Counter[str]:
    module = parse(file).module
    return Counter([*bound_by(module.body if module else ()), *file.derived(declared_global)])


def type_parameters(file: SourceFile) -> frozenset[str]:
    """Those of any function, class or alias in the file."""
    declared = (each.name for it in statements_in(file) for each in getattr(it, "type_params", ()))
    return frozenset([*declared, *getattr(parse(file).module, "type_parameters", ())])


def declared_global(file: SourceFile) -> frozenset[str]:
    statements = statements_in(file) if "global" in file.text else ()
    return frozenset(name for it in statements if isinstance(it, ast.Global) for name in it.names)


def is_open(file: SourceFile) -> bool:
    """Whether the module may have names that its text does not show."""
    names = file.derived(module_names)
    is_read = parse(file).module is not None
    return not is_read or "*" in names or "__getattr__" in names or bool(_BINDS_UNSEEN & spelling(file).names)


def stored_attributes(file: SourceFile) -> frozenset[str]:
    """Those that it sets on any object, and its texts if it sets attributes by name."""
    stored = {
        it.attr for it in nodes_in(file) if isinstance(it, ast.Attribute) and isinstance(it.ctx, ast.Store)
    }
    return frozenset(stored | (spelling(file).texts if sets_by_name(file) else set()))


def sets_by_name(file: SourceFile) -> bool:
    return bool({"setattr", "__setattr__", "__dict__", "vars"} & spelling(file).names)


def guarded_imports(file: SourceFile) -> frozenset[str]:
    """The words of the imports that have an alternative, in a handler or in another branch."""
    words: set[str] = set()
    for statement in statements_in(file):
        others = [it.body for it in getattr(statement, "handlers", ())]
        others += [statement.orelse] if isinstance(statement, ast.If) else []
        if any(any(bound_by(it)) for it in others):
            for node in own_nodes(it for block in BLOCKS for it in getattr(statement, block, ())):
                if isinstance(node, ast.alias):
                    words.add(node.name.rpartition(".")[2])
    return frozenset(words)


def similar(name: str, names: Iterable[str]) -> str:
    from difflib import get_close_matches

    return "".join(get_close_matches(name, sorted(set(names) - {name}), n=1, cutoff=0.75))
