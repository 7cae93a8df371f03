"""What fitted models say: importance, enrichment and transfer."""
