"""Prior knowledge, lined up with one experiment's features and drugs."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from priortab.data.arrays import indicator, load_arrays, save_arrays
from priortab.priors.references import Reference

# A Prior's dense and sparse arrays by name, as they are stored. Each split's walks are under "walks:SPLIT".
PriorArrays = dict[str, Any]


@dataclass(frozen=True)
class Prior:
    """Knowledge is held by gene, so that a gene's expression and mutation share it, even when shuffled."""

    gene: np.ndarray  # (features,) each feature's position in the arrays below
    modality: np.ndarray  # (features,) numbered from 0
    embedding: np.ndarray | None = None  # (genes, dimensions)
    neighbours: sparse.csr_array | None = None  # (genes, genes), symmetric
    membership: sparse.csr_array | None = None  # (genes, gene sets)
    drug_embedding: np.ndarray | None = None  # (drugs, dimensions); all 0 for a drug with no node
    references: tuple[Reference, ...] = ()  # these are held by feature

    @classmethod
    def empty(cls, features: int) -> "Prior":
        return cls(np.arange(features), np.zeros(features, int))

    def save(self, path: str | Path) -> None:
        """Write the arrays. References are left out, as a fitted model holds all that it took from them."""
        save_arrays(path, {name: array for name, array in vars(self).items() if name != "references"})

    @classmethod
    def load(cls, path: str | Path) -> "Prior":
        return cls(**load_arrays(path))

    def select(self, features: np.ndarray) -> "Prior":
        references = tuple(replace(study, effects=study.effects[features]) for study in self.references)
        return replace(
            self, gene=self.gene[features], modality=self.modality[features], references=references
        )

    def with_walks(self, walks: sparse.csr_array) -> "Prior":
        """Take (features, walks) as the membership. Walks join features, not genes, so each stands for itself."""
        return replace(
            self,
            gene=np.arange(len(self.gene)),
            embedding=None if self.embedding is None else self.embedding[self.gene],
            neighbours=None if self.neighbours is None else self.neighbours[self.gene][:, self.gene],
            membership=walks,
        )

    def shuffled(self, rng: np.random.Generator) -> "Prior":
        """Permute the genes among the genes, and the drugs among the drugs that have a node."""
        drugs = self.drug_embedding
        if drugs is not None:
            known = np.flatnonzero(drugs.any(axis=1))
            drugs = drugs.copy()
            drugs[known] = drugs[rng.permutation(known)]
        order = rng.permutation(self.gene.max() + 1)
        # Genes stay in the first modality that has them, or their knowledge would pass to CpGs and be lost.
        home = np.full(len(order), self.modality.max())
        np.minimum.at(home, self.gene, self.modality)
        moved = np.empty_like(order)
        moved[np.argsort(home, kind="stable")] = order[np.argsort(home[order], kind="stable")]
        return replace(self, gene=moved[self.gene], drug_embedding=drugs)

    def with_shuffled_references(self, names: Collection[str], rng: np.random.Generator) -> "Prior":
        """Shuffle the named references. The graph, the sets and the other references stay as they are."""
        references = (
            study.shuffled(self.modality, rng) if study.name in names else study for study in self.references
        )
        return replace(self, references=tuple(references))

    def feature_embedding(self) -> np.ndarray:
        """Return (features, modalities x dimensions). A block for each modality lets their weights differ."""
        assert self.embedding is not None
        if not self.modality.any():
            return self.embedding[self.gene]
        blocks = np.eye(self.modality.max() + 1, dtype=np.float32)[self.modality]
        return (blocks[:, :, None] * self.embedding[self.gene][:, None, :]).reshape(len(self.gene), -1)

    def feature_neighbours(self) -> sparse.csr_array:
        """Return the (features, features) adjacency of their genes. A feature with no neighbour gets itself."""
        assert self.neighbours is not None
        genes = indicator(self.gene, self.neighbours.shape[0])
        joined = sparse.csr_array(genes @ self.neighbours @ genes.T)
        return _pattern(joined + sparse.diags_array((joined.sum(axis=1) == 0).astype(np.float32)))

    def mask(self) -> sparse.csr_array:
        """Return the membership as (gene sets, features)."""
        assert self.membership is not None
        return _pattern(self.membership[self.gene].T)

    def treatment_features(self, treatment_drugs: np.ndarray) -> np.ndarray:
        """Describe each treatment by its drugs' summed embeddings, then a 0/1 for each drug without one."""
        drugs = (
            np.zeros((treatment_drugs.shape[1], 0)) if self.drug_embedding is None else self.drug_embedding
        )
        embedded = treatment_drugs @ drugs / np.sqrt(max(drugs.shape[1], 1))
        return np.hstack([embedded, treatment_drugs[:, ~drugs.any(axis=1)]]).astype(np.float32)


def _pattern(matrix: sparse.sparray) -> sparse.csr_array:
    pattern = sparse.csr_array(matrix != 0, dtype=np.float32)
    pattern.sort_indices()
    return pattern
