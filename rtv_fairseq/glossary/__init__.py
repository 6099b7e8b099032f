"""Glossaries: reading them, and finding their entries in a source."""
