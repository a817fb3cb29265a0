"""Edits to a handler's arguments."""

import re
from collections.abc import Iterator
from string import Template

from conformance.edit.editor import DoesNotFit, fresh_name
from conformance.edit.handlers import Parameter, Signature
from conformance.model.facts import Argument, Binding, Primitive, Prompt, Resource, Server, Tool, Unknown
from conformance.model.spans import Edit
from conformance.mutation import operators as kinds
from conformance.mutation.renames import is_only_defined
from conformance.mutation.survey import Survey
from conformance.mutation.text_edits import Part, fill


def signature_of(primitive: Primitive, survey: Survey) -> Signature:
    if primitive.handler is None:
        raise DoesNotFit
    return survey.editor(primitive.handler.location.path).signature(primitive.handler.location)


def own_signature(primitive: Primitive, survey: Survey) -> Signature:
    """One that can change, since only the framework calls the handler, and for this primitive alone."""
    handler = primitive.handler
    if handler is None or len(survey.with_handler(primitive)) > 1:
        raise DoesNotFit
    name = survey.tree.at(handler.location.path).excerpt(handler.location)
    is_inline = primitive.declaration.contains(handler.location)
    if not is_inline and not is_only_defined(primitive, name, survey):
        raise DoesNotFit
    return signature_of(primitive, survey)


def served_parameters(primitive: Primitive, signature: Signature) -> dict[str, Parameter]:
    """Those that a client fills, by their public names."""
    by_name = {each.name: each for each in signature.parameters}
    if isinstance(primitive, Resource) and isinstance(primitive.binding, Binding):
        return {name: by_name[name] for name in primitive.binding.variables if name in by_name}
    served = {}
    for argument in _arguments(primitive):
        placed = (each for each in by_name.values() if each.location.contains(argument.location))
        if parameter := next(placed, by_name.get(argument.name)):
            served[argument.name] = parameter
    return served


def chosen_argument(part: Part) -> str:
    """The site's own argument, or else the first one of its primitive."""
    if isinstance(part, Argument):
        return part.name
    variables = (
        part.binding.variables if isinstance(part, Resource) and isinstance(part.binding, Binding) else ()
    )
    for name in (*variables, *(each.name for each in _arguments(part))):
        return name
    raise DoesNotFit


def chosen_parameter(part: Part, survey: Survey) -> tuple[Signature, str]:
    owner = survey.owner(part)
    signature = own_signature(owner, survey)
    parameter = served_parameters(owner, signature).get(chosen_argument(part))
    if parameter is None:
        raise DoesNotFit
    return signature, parameter.name


def own_description(part: Part, survey: Survey) -> str:
    """That of the chosen argument, unless it comes from the handler's docstring."""
    name = chosen_argument(part)
    for each in _arguments(survey.owner(part)):
        is_prose = each.description_slot and each.description_slot.form == "prose"
        if each.name == name and isinstance(each.description, str) and not is_prose:
            return each.description
    return ""


def edit_argument(part: Part, edit: kinds.ArgumentEdit, server: Server, survey: Survey) -> Iterator[Edit]:
    owner, language = survey.owner(part), server.language
    match edit:
        case kinds.AddArgument(code=code) if language in code:
            signature, new = own_signature(owner, survey), code[language]
            name, declared_type, default = (
                with_fresh(each, signature.extent.path, survey) for each in (new.name, new.type, new.default)
            )
            if re.search(rf"\b{re.escape(name.lstrip('*'))}\b", _source(signature, survey)):
                raise DoesNotFit
            yield from signature.add(name, declared_type, default, edit.description)
        case kinds.RemoveArgument():
            signature, name = chosen_parameter(part, survey)
            yield from signature.remove(name)
        case kinds.RenameArgument():
            signature, name = chosen_parameter(part, survey)
            old = chosen_argument(part)
            public = fill(edit.value, old, old) * edit.repeat
            if public in served_parameters(owner, signature) or _is_documented(old, owner, survey):
                raise DoesNotFit
            yield from signature.rename(name, public, own_description(part, survey))
        case kinds.RetypeArgument(code=code) if language in code:
            signature, name = chosen_parameter(part, survey)
            yield from signature.retype(name, with_fresh(code[language], signature.extent.path, survey))


def with_fresh(code: str, path: str, survey: Survey) -> str:
    fresh = fresh_name(survey.tree.at(path))
    return Template(code).substitute(fresh=fresh, FRESH=fresh.upper())


def _arguments(primitive: Primitive) -> tuple[Argument, ...]:
    known = isinstance(primitive, Tool | Prompt) and primitive.arguments
    return () if not known or isinstance(known, Unknown) else known


def _source(signature: Signature, survey: Survey) -> str:
    return survey.tree.at(signature.extent.path).excerpt(signature.extent)


def _is_documented(name: str, owner: Primitive, survey: Survey) -> bool:
    """A renamed argument would lose what the docstring or the description says of it."""
    place = owner.handler and survey.editor(owner.handler.location.path).docstring(owner.handler.location)
    text = f"{owner.description}\n{survey.tree.at(place.path).excerpt(place) if place else ''}"
    return bool(re.search(rf"\b{re.escape(name)}\s*[-:(`]", text))
