"""Search, and the guarantee. It is NumPy code; a `Runner` does the network's part."""
