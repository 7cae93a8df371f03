"""The sTabNet paper's ablations, which a config calls `studies`: sweeps, feature removal, UMAP and the top walk."""
