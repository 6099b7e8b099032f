"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class RtvError(ValueError):
    """Bad input. The message names the place and the cause; commands show no traceback."""


@contextmanager
def needing_extra(extra: str, reason: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = f'run pip install ".[{extra}]" in the folder of rtv_fairseq'
        raise RtvError(f"{reason}, which needs {error.name}: {remedy}.") from None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
