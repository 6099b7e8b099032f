"""Requests to translations: one engine for each kind of model."""
