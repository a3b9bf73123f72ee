from threading import Barrier

import pytest

from linkcast.workers import start_workers


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_nested_work_comes_back_in_order(threads):
    with start_workers(threads) as workers:
        sums = workers.map(lambda n: sum(workers.map(lambda k: k * k, range(n))), range(30))
    assert sums == [(n - 1) * n * (2 * n - 1) // 6 for n in range(30)]


def test_pieces_run_side_by_side():
    meeting = Barrier(3, timeout=30)
    with start_workers(3) as workers:
        assert sorted(workers.map(lambda _: meeting.wait(), range(3))) == [0, 1, 2]


def test_a_failure_reaches_the_caller():
    with start_workers(2) as workers, pytest.raises(ZeroDivisionError):
        workers.map(lambda n: 1 / n, range(5))
