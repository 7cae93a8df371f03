"""What lies behind the scores: genes, signatures, models' importances and enrichment."""
