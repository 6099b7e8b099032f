"""The architectures that fairseq registers: thin adapters over `network/`."""

from rtv_fairseq import tasks  # noqa: F401
from rtv_fairseq.models import recoversat, rtv_transformer  # noqa: F401
