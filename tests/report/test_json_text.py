import json

import pytest

from conformance.report.json import dumps


@pytest.mark.parametrize("value", [[], {}, [{}, [[]]], "é\n\U0001f600", "\ud800", 1e22, 10**30, float("inf")])
def test_the_layout_is_that_of_the_standard_library(value):
    assert dumps({"key": value}) == json.dumps({"key": value}, indent=2) + "\n"
