"""Preprocessing, networks, baselines and model bundles."""
