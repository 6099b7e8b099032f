"""From raw parallel text to a data folder."""
