"""The `sources`, `graphs` and `gene_sets` sections."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, StringConstraints, model_validator

from priortab.config.section import Section

Identifiers = Literal["hgnc", "as_is"]
NodeType = Literal[
    "gene", "drug", "disease", "phenotype", "biological_process", "molecular_function", "cellular_component"
]
Checksum = Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{64}$", to_lower=True)]
SectionType = TypeVar("SectionType", bound=Section)


def _bare_path(given: Any) -> Any:
    return {"path": given} if isinstance(given, str) else given


class SourceConfig(Section):
    """Points a catalogue entry at another address or a local file, or adds an entry."""

    path: str | None = None  # wins over `url`, so that an overlay can point any source at a local copy
    url: str | None = None
    sha256: Checksum | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.path or self.url or self.sha256):
            raise ValueError("give a `path` or a `url`")
        if self.url and not self.url.startswith(("http://", "https://")):
            raise ValueError("`url` must start with http:// or https://; give a local file as `path`")
        return self


class EmbeddingConfig(Section):
    dimensions: PositiveInt = 200
    epochs: PositiveInt = 5
    learning_rate: PositiveFloat = 0.15
    seed: int = 0


class OwnTableConfig(Section):
    path: str
    sheet: str | None = None
    encoding: str | None = None


class EdgeListConfig(OwnTableConfig):
    """A user's table with one edge a row."""

    columns: tuple[str, str] | None = None
    header: bool | None = None
    relation: str = "interacts_with"
    relation_column: str | None = None
    head_type: NodeType = "gene"
    tail_type: NodeType = "gene"
    directed: bool = False


class DrugTableConfig(OwnTableConfig):
    """A user's table of treatments, with their synonyms and targets."""


class GraphConfig(Section):
    sources: list[str] = Field(default=[])
    edge_lists: list[Annotated[EdgeListConfig, BeforeValidator(_bare_path)]] = Field(default=[])
    drug_tables: list[Annotated[DrugTableConfig, BeforeValidator(_bare_path)]] = Field(default=[])
    identifiers: Identifiers = "hgnc"
    node_types: list[NodeType] | None = None
    embedding: EmbeddingConfig = EmbeddingConfig()


class GeneSetsConfig(Section):
    """A GMT file of the user's, or a built-in collection."""

    path: str | None = None
    source: str | None = None
    identifiers: Identifiers = "hgnc"


BIOMEDICAL = [
    "go",
    "string_links",
    "string_actions",
    "huri",
    "biogrid",
    "hpo",
    "mondo",
    "disgenet",
    "drugbank",
    "pdxe",
    "gdsc",
    "repurposing_hub",
    "multiscale",
    "sider",
]
BUILT_IN_GRAPHS = {
    "core": GraphConfig(sources=["example_go", "example_string"]),
    "drug_targets": GraphConfig(sources=["go", "string_links", "pdxe"]),
    "biomedical": GraphConfig(sources=BIOMEDICAL),
    "features_only": GraphConfig(sources=BIOMEDICAL, node_types=["gene", "drug"]),
}
BUILT_IN_GENE_SETS = {
    name: GeneSetsConfig(source=name)
    for name in ("go", "reactome", "go_current", "reactome_current", "disgenet")
}


def over_built_ins(given: dict[str, SectionType], built_in: dict[str, SectionType]) -> dict[str, SectionType]:
    """The built-in entries and the user's. An entry under a built-in name changes only the keys it sets."""
    return built_in | {
        name: built_in[name].model_copy(update={key: getattr(entry, key) for key in entry.model_fields_set})
        if name in built_in
        else entry
        for name, entry in given.items()
    }
