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


def _bare_path(written: Any) -> Any:
    return {"path": written} if isinstance(written, str) else written


class SourceConfig(Section):
    """Points a catalogue entry at another address or a local file, or adds an entry."""

    path: str | None = None
    """A local file. It wins over `url`, so that an overlay can point any source at a local copy."""
    url: str | None = None
    """An http or https address to download from."""
    sha256: Checksum | None = None
    """The checksum that the file must have."""
    skip: bool = False
    """Do without it: graphs lose its edges, experiments that need it are left out, and the report says so."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.path or self.url or self.sha256 or "skip" in self.model_fields_set):
            raise ValueError("give a `path` or a `url`, or `skip: true`")
        if self.url and not self.url.startswith(("http://", "https://")):
            raise ValueError("`url` must start with http:// or https://; give a local file as `path`")
        return self


class EmbeddingConfig(Section):
    model: str | None = None
    """A PyKEEN model, such as `TransE`, `DistMult`, `RotatE` or `ComplEx`. By default, our own faster ComplEx."""
    options: dict[str, Any] = Field(default={})
    """Further arguments of the PyKEEN model, such as `loss`."""
    dimensions: PositiveInt = 200
    """The length of each node's vector. A complex number counts as two."""
    epochs: PositiveInt = 5
    """Passes over the edges."""
    learning_rate: PositiveFloat = 0.15
    """The optimiser's step size."""
    seed: int = 0
    """Decides the starting vectors and the order of the edges."""

    @model_validator(mode="after")
    def _options_have_a_model(self) -> Self:
        if self.options and not self.model:
            raise ValueError("`options` are for a PyKEEN model; name one as `model`, or remove them")
        return self


class OwnTableConfig(Section):
    path: str
    """Relative to the working directory."""
    sheet: str | None = None
    """A workbook's sheet, if several hold tables."""
    encoding: str | None = None
    """Of a text file; UTF-8 by default."""


class EdgeListConfig(OwnTableConfig):
    """A user's table with one edge a row."""

    columns: tuple[str, str] | None = None
    """The two end columns, by heading or by number from 1. By default they are found."""
    header: bool | None = None
    """Whether the first row holds headings. By default that is found."""
    relation: str = "interacts_with"
    """The relation of every edge."""
    relation_column: str | None = None
    """A column that gives each edge's relation; by default one headed `relation`."""
    head_type: NodeType = "gene"
    """The node type of the first column."""
    tail_type: NodeType = "gene"
    """The node type of the second column."""
    directed: bool = False
    """Whether an edge runs from the first column to the second."""


class DrugTableConfig(OwnTableConfig):
    """A user's table of treatments, with their synonyms and targets."""


class GraphConfig(Section):
    sources: list[str] = Field(default=[])
    """Built-in sources of edges."""
    edge_lists: list[Annotated[EdgeListConfig, BeforeValidator(_bare_path)]] = Field(default=[])
    """Your tables of edges: each a path, or a mapping with `path`."""
    drug_tables: list[Annotated[DrugTableConfig, BeforeValidator(_bare_path)]] = Field(default=[])
    """Your tables of treatments' synonyms and targets: each a path, or a mapping with `path`."""
    identifiers: Identifiers = "hgnc"
    """`as_is` takes your genes as written, for mouse, proteins or anything else. It excludes `sources`."""
    node_types: list[NodeType] | None = None
    """Keep only edges between nodes of these types; by default all."""
    embedding: EmbeddingConfig = EmbeddingConfig()
    """How the nodes' vectors are learned."""


class GeneSetsConfig(Section):
    """A GMT file of the user's, or a built-in collection."""

    path: str | None = None
    """Your GMT file, plain, gzipped or zipped."""
    source: str | None = None
    """In place of `path`, one of the built-in collections."""
    identifiers: Identifiers = "hgnc"
    """`hgnc` reads the members as human genes; `as_is` takes them as written."""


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
    for name in ("go", "reactome", "go_current", "reactome_current", "disgenet", "hallmark")
}


def over_built_ins(users: dict[str, SectionType], built_in: dict[str, SectionType]) -> dict[str, SectionType]:
    """Merge the user's entries over the built-in ones. One under a built-in name changes only the keys it sets."""
    return built_in | {
        name: built_in[name].model_copy(update={key: getattr(entry, key) for key in entry.model_fields_set})
        if name in built_in
        else entry
        for name, entry in users.items()
    }
