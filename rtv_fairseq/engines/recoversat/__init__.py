"""The engine of RecoverSAT, with forced translation."""
