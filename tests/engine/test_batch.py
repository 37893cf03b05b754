import itertools
import threading

from engine.batch import attempt_each, in_order
from engine.errors import ImageError


def test_items_run_side_by_side_and_results_keep_their_order():
    second_done = threading.Event()

    def work(item):
        if item == 0:
            assert second_done.wait(10)
        second_done.set()
        return item

    assert list(in_order(work, range(50), workers=2)) == list(range(50))


def test_work_runs_only_a_little_ahead_of_its_reader():
    started = []
    results = in_order(started.append, itertools.count(), workers=2)
    next(results)
    results.close()
    assert 1 <= len(started) <= 10


def test_a_bad_input_does_not_stop_the_others():
    error = ImageError("bad")

    def work(item):
        if item == 1:
            raise error
        return -item

    assert list(attempt_each(work, range(3))) == [(0, 0), (1, error), (2, -2)]
