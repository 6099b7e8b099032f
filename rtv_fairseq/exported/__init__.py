"""Exported models: one folder with all that translation needs."""
