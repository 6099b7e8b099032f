"""What fairseq registers: the task, and the criterion and optimiser that come with it."""

from rtv_fairseq.tasks import checkpoints, optimizer, reporting, restricted_translation  # noqa: F401

reporting.show_errors_plainly()
