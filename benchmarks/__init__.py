"""Quality and speed against the rivals. Run from the repository's root."""
