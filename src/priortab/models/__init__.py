"""Tasks, networks, baselines and model bundles."""
