"""A vector for every node of a graph, and its file."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from priortab.data.arrays import load_arrays, save_arrays

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Embedding:
    nodes: list[str]  # node IDs
    vectors: np.ndarray  # (nodes, dimensions): real and imaginary parts, interleaved

    def save(self, path: str | Path) -> None:
        nodes = np.frombuffer(json.dumps(self.nodes).encode(), np.uint8)
        save_arrays(
            path, {"format_version": np.array(FORMAT_VERSION), "nodes": nodes, "vectors": self.vectors}
        )

    @classmethod
    def load(cls, path: str | Path) -> "Embedding":
        saved = load_arrays(path)
        return cls(json.loads(saved["nodes"].tobytes()), saved["vectors"])

    def standardised(self, positions: np.ndarray) -> np.ndarray:
        """Return these nodes' vectors, centred among themselves, with a mean square of 1; 0 for position -1."""
        found = positions >= 0
        vectors = np.zeros((len(positions), self.vectors.shape[1]), np.float32)
        if found.sum() > 1:
            centred = self.vectors[positions[found]]
            centred -= centred.mean(axis=0)
            # Each node gets the same length: otherwise the best-studied genes would get the largest weights.
            vectors[found] = centred / np.maximum(np.sqrt(np.mean(centred**2, axis=1, keepdims=True)), 1e-12)
        return vectors
