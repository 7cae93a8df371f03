"""One reader for each source of edges. Each returns an EdgeTable."""
