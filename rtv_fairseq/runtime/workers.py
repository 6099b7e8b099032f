"""Sharing batches among threads, so that they seldom wait for Python's lock.

Encoding a batch needs little Python, and searching needs much. So half of the threads search
whatever is encoded, and the others encode, and search only once they are far enough ahead.
"""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")
_LEAD = 2  # in batches


def in_two_stages(
    encode: Callable[[Batch], Callable[[], Result]], batches: Sequence[Batch], workers: int
) -> list[Result]:
    """`encode` returns the search of its batch. The results are in the order of `batches`."""
    workers = min(workers, len(batches))
    if workers < 2:
        return [encode(batch)() for batch in batches]
    waiting, lock = deque(range(len(batches))), Lock()
    encoded: deque[tuple[int, Callable[[], Result]]] = deque()
    results: dict[int, Result] = {}

    def work(lead: int) -> None:
        while True:
            with lock:
                if len(encoded) > (lead if waiting else 0):
                    number, search = encoded.popleft()
                elif waiting:
                    number, search = waiting.popleft(), None
                else:
                    return
            if search:
                results[number] = search()
            else:
                encoded.append((number, encode(batches[number])))

    with ThreadPoolExecutor(workers) as pool:
        try:
            list(pool.map(work, [_LEAD * (i % 2) for i in range(workers)]))
        finally:
            with lock:
                waiting.clear()  # after an error or Ctrl-C
    return [results[number] for number in range(len(batches))]
