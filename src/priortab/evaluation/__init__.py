"""Search, held-out scores and comparisons."""
