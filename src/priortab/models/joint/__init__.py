"""The model that joins both papers: graph-predicted weights, gene-set units and feature attention."""
