"""Loss, optimiser and batches for training, in plain torch."""
