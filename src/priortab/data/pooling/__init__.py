"""Joining the cohorts of one experiment, which differ in platform, genes, labels and units."""
