"""Files, words and pieces."""
