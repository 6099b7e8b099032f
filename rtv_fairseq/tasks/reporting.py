"""One line on standard error, and no traceback, when a stock command meets bad input."""

import sys
from types import TracebackType

from rtv_fairseq.errors import RtvError


def show_errors_plainly() -> None:
    """Only an `RtvError` that nothing catches is affected."""
    earlier = sys.excepthook

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, RtvError):
            print(f"error: {error}", file=sys.stderr)
        else:
            earlier(kind, error, trace)

    sys.excepthook = show
