"""One reader for each kind of dataset. Each has `read(config, sources, genes) -> Dataset`."""
