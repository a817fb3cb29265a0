import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from conformance.evals.trajectory.exclusion import admitted


def test_a_case_that_reads_state_meets_no_other():
    inside = []

    def company(alone):
        with admitted(alone=alone):
            inside.append(alone)
            time.sleep(0.01)
            seen = list(inside)
            inside.remove(alone)
        return seen

    with ThreadPoolExecutor(4) as pool:
        met = [seen for seen in pool.map(company, [False, False, True] * 4) if True in seen]
    assert met == [[True]] * 4


def test_the_others_run_together():
    together = Barrier(2, timeout=5)

    def meet(_):
        with admitted(alone=False):
            return together.wait()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(meet, range(2))) == [0, 1]
