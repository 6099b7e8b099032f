"""Where a model runs, and how exactly."""

import ctypes
import os
from typing import NamedTuple

from rtv_fairseq.errors import RtvError

DEVICES = ("auto", "cpu", "cuda")
PRECISIONS = ("auto", "fp32")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _has_cuda() -> bool:
    try:  # without a driver, importing torch to ask would only cost a second
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


class Hardware(NamedTuple):
    device: str = "cpu"
    exact: bool = False  # in fp32
    threads: int | None = None

    @classmethod
    def of(cls, device: str, precision: str, threads: int | None) -> "Hardware":
        """From a user's options."""
        for name, value, known in (
            ("device", device, DEVICES),
            ("precision", precision, PRECISIONS),
        ):
            if value not in known:
                raise RtvError(f"The {name} must be one of {', '.join(known)}, not {value!r}.")
        if threads is not None and threads < 1:
            raise RtvError(f"The number of threads must be at least 1, not {threads}.")
        on_cuda = device != "cpu" and _has_cuda()
        if device == "cuda" and not on_cuda:
            raise RtvError("CUDA was asked for, but torch finds no GPU.")
        return cls("cuda" if on_cuda else "cpu", precision == "fp32", threads)
