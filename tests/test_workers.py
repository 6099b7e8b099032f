import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtv_fairseq.runtime.workers import in_two_stages


@given(st.integers(0, 30), st.integers(1, 5))
def test_each_batch_is_searched_once_and_comes_back_in_order(count, workers):
    searched = []

    def encode(batch):
        return lambda: searched.append(batch) or -batch

    assert in_two_stages(encode, range(count), workers) == [-batch for batch in range(count)]
    assert sorted(searched) == list(range(count))


def test_encoding_does_not_run_far_ahead_of_a_slow_search():
    held, most = set(), []

    def encode(batch):
        held.add(batch)
        most.append(len(held))
        return lambda: (threading.Event().wait(0.002), held.remove(batch))

    in_two_stages(encode, range(40), workers=2)
    assert max(most) <= 5


def test_both_threads_search_when_that_is_most_of_the_work():
    together = threading.Barrier(2, timeout=30)
    assert sorted(in_two_stages(lambda _: together.wait, range(8), workers=2)) == [0] * 4 + [1] * 4


@pytest.mark.parametrize("stage", ["encode", "search"])
def test_an_error_reaches_the_caller(stage):
    def encode(batch):
        if stage == "encode":
            1 / (batch - 5)
        return lambda: 1 / (batch - 5)

    with pytest.raises(ZeroDivisionError):
        in_two_stages(encode, range(9), workers=3)
