"""Datasets: reading, gene identifiers, normalisation, rows and splits."""
