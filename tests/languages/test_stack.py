import sys

import pytest

from conformance.languages.stack import with_room


def descend(depth):
    return depth and descend(depth - 1) + 1


@pytest.mark.skipif(sys.platform != "linux", reason="it counts Linux's page faults")
def test_going_up_and_down_the_stack_maps_no_new_memory():
    import resource

    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    assert with_room(lambda: sum(descend(500) for _ in range(500))) == 250_000
    assert resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before < 500
