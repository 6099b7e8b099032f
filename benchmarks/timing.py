"""Timing systems side by side."""

import platform
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import TypeVar

from rtv_fairseq.runtime.hardware import usable_cores

Job = Callable[[], object]
Name = TypeVar("Name")


def processor() -> str:
    info = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = re.search(r"model name\s*: (.*)", info)
    features = [flag for flag in ("avx2", "avx512_vnni", "avx512_bf16", "amx_int8") if flag in info]
    model = name[1] if name else platform.processor()
    return f"{model}, {usable_cores()} cores ({', '.join(features)})"


def seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def medians(jobs: Mapping[Name, Job], rounds: int) -> dict[Name, float]:
    """The jobs take turns, so that a slow spell of the machine falls on all of them."""
    times = [{name: seconds(job) for name, job in jobs.items()} for _ in range(rounds)]
    return {name: median(one[name] for one in times) for name in jobs}


def fastest(jobs: Mapping[Name, Job], rounds: int) -> Name:
    times = medians(jobs, rounds)
    return min(times, key=times.__getitem__)
