"""Term files, glossaries, sampling, ordering and segments: plain functions, no torch."""
