"""LeCA (Chen et al. 2020), the rival: `--user-dir benchmarks/leca --task leca --arch leca`."""

from . import model, task  # noqa: F401
