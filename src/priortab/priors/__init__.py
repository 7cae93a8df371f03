"""Prior knowledge: graphs, embeddings, gene sets and masks."""
