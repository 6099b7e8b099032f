"""Whole lines and files: paragraphs, glossaries, XLIFF."""
