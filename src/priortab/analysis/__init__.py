"""What fitted models say: importance and enrichment."""
