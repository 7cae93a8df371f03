"""The `sources`, `graphs` and `gene_sets` sections."""

from pydantic import PositiveFloat, PositiveInt

from priortab.config.section import Section


class SourceConfig(Section):
    """Points a catalogue entry at another address or a local file."""

    path: str | None = None
    url: str | None = None


class EmbeddingConfig(Section):
    dimensions: PositiveInt = 200
    epochs: PositiveInt = 5
    learning_rate: PositiveFloat = 0.1
    seed: int = 0


class GraphConfig(Section):
    sources: list[str] = []
    embedding: EmbeddingConfig = EmbeddingConfig()


class GeneSetsConfig(Section):
    path: str | None = None


BUILT_IN_GRAPHS = {"core": GraphConfig(sources=["example_go", "example_string"])}
BUILT_IN_GENE_SETS: dict[str, GeneSetsConfig] = {}
