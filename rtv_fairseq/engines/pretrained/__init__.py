"""The engine for a model that never saw a term."""
