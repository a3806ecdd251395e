import threading

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import circakit
from circakit.parallel import map_blocks, share_cores
from circakit.rhythms.simulation import Scenario, simulate_study


def blas_threads():
    return {lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas"}


def test_two_threads_work_side_by_side_and_keep_the_order():
    both = threading.Barrier(2, timeout=60)

    def work(block):
        both.wait()
        return block, map_blocks(lambda _: threading.get_ident(), [0, 1]), threading.get_ident()

    with threadpool_limits(2):
        with share_cores():
            outcomes = map_blocks(work, range(4))
            assert blas_threads() == {1}
        assert blas_threads() == {2}
    assert [block for block, _, _ in outcomes] == [0, 1, 2, 3]
    assert all(inner == [thread, thread] for _, inner, thread in outcomes)


def test_a_limit_of_one_thread_is_kept():
    with threadpool_limits(1), share_cores():
        assert set(map_blocks(lambda _: threading.get_ident(), range(4))) == {threading.get_ident()}


@pytest.mark.parametrize("command", [circakit.detect, circakit.compare])
def test_the_numbers_do_not_depend_on_the_threads(command):
    times = np.arange(0, 24, 4).repeat(2)
    scenario = Scenario(times, times, noise="counts", gaps=0.01)
    table, sheet, _ = simulate_study(scenario, 4000, np.random.default_rng(0))
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(command(table, sheet))
    pd.testing.assert_frame_equal(*results, check_exact=True)
