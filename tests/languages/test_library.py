import sys

import pytest
from msgspec import to_builtins

from conformance.languages.library import libraries, library_of
from conformance.model.patterns import refuse_malformed


def texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts(each)


@pytest.mark.parametrize("library", libraries())
def test_every_pattern_is_well_formed(library):
    found = tuple(texts(to_builtins(library)))
    refuse_malformed(found)
    assert found


def test_the_standard_modules_do_not_depend_on_the_running_python():
    names = library_of("python").standard_modules
    assert {"cgi", "annotationlib"} <= names  # one left in 3.13, the other came in 3.14
    assert {it for it in sys.stdlib_module_names if not it.startswith("_")} <= names
    assert not library_of("java").standard_modules
