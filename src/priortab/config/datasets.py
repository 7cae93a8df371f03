"""The `datasets` section: a user's own files, or a `reader` for a public cohort."""

import codecs
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    TypeAdapter,
    field_validator,
    model_validator,
)

from priortab.config.section import Name, Section
from priortab.errors import suggestion

Scale = Literal["counts", "linear", "intensity", "log", "cell_counts", "mutations", "as_is"]
Identifiers = Literal["hgnc", "mouse", "as_is", "none"]


class TableConfig(Section):
    """A file. All but its path is worked out from the file, unless given."""

    path: str
    """Relative to the working directory."""
    sheet: str | None = None
    """A workbook's sheet, if several hold tables, or the element of an R list."""
    encoding: str | None = None
    """UTF-8 by default; `cp1252` for Excel's plain CSV, `utf-16` for its Unicode text."""
    header_row: PositiveInt | None = None
    """The line of column names, counted from 1."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark."""
    id_column: str | None = None
    """The column of sample IDs or, in a sheet of patients, of theirs; in a matrix with genes in rows, of genes."""
    not_missing: list[str] = Field(default=[])
    """Texts such as NA that are values in this file."""
    allow_unmatched: bool = False
    """Go on although most of its samples, or many with similar IDs, are not in the first matrix."""

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str | None) -> str | None:
        try:
            codecs.lookup(encoding or "utf-8")
        except LookupError:
            raise ValueError(f'unknown encoding "{encoding}"; the usual ones are cp1252 and utf-16') from None
        return encoding


def as_sheets(written: Any) -> list[Any]:
    """List the value of `samples`, which is one sheet, several or none."""
    return written if isinstance(written, list) else [written] if written else []


def _file(written: Any) -> Any:
    return {"path": written} if isinstance(written, str) else written


def _sheets(keys: Any) -> Any:
    """Validate one sheet or several here, so that a mistake is reported once and not for each member of the union."""
    return _SHEETS.validate_python(keys) if isinstance(keys, list) else TableConfig.model_validate(keys)


_SHEETS = TypeAdapter(Annotated[list[TableConfig], Field(min_length=1)])
Sheets = Annotated[TableConfig | list[TableConfig], BeforeValidator(_sheets)]


class GeneMapFile(TableConfig):
    """A bare text is its `path`."""


class MatrixFile(TableConfig):
    samples_in: Literal["rows", "columns"] | None = None
    """Which way the table lies."""
    exclude: list[str] = Field(default=[])
    """Columns or rows to leave out, as the file names them."""
    layer: str | None = None
    """Other values than the usual: a layer, an assay, a list's element, a long table's column, or a measure (`TPM`)."""
    gene_map: Annotated[GeneMapFile, BeforeValidator(_file)] | None = None
    """The gene of each probe or transcript: a GEO platform's table, a tx2gene table or a GTF file."""
    strand: Literal["unstranded", "forward", "reverse"] = "unstranded"
    """Which of STAR's columns to read."""


class MatrixConfig(MatrixFile):
    scale: Scale
    """What the values are, which decides how they are normalised."""
    identifiers: Identifiers | None = None
    """What its features are, if not as the dataset says: `none` for CpGs or microRNAs beside genes."""
    include: list[str] = Field(default=[])
    """Features to keep although they look like row numbers, flags or codes."""
    absent_samples: Literal["unknown", "wild_type"] = "unknown"
    """What a sample is that a MAF file lacks."""
    min_genes: NonNegativeInt = 200
    """For `cell_counts`: the detected genes that a cell needs."""
    min_cells: NonNegativeInt = 3
    """For `cell_counts`: the cells in which a gene must be detected."""


class ResponsesConfig(TableConfig):
    treatment_column: str | None = None
    """The column of treatments."""
    layout: Literal["long", "wide"] | None = None
    """`long`: a row for each response. `wide`: samples by treatments."""


def leading_identifiers(kinds: list[Any]) -> Identifiers | None:
    """Return the kind among a dataset's matrices that decides its priors: human genes before any other."""
    return next((kind for kind in get_args(Identifiers) if kind in kinds), None)


class AnyDataset(Section):
    """What every kind of dataset has. `reader` names its module in `priortab.sources.cohorts`."""

    reader: str
    """`files`, or the name of a public cohort's reader."""
    identifiers: Identifiers = "hgnc"
    """`hgnc`: human genes. `mouse`: mouse genes. `as_is`: the names of your own network. `none`: not genes."""
    assume_human: bool = False
    """Read symbols such as `Egfr` as the human genes of the same name."""
    lower_is_better: bool | None = None
    """Whether a lower response is the better one. Needed for your own screen, unless the target's heading tells."""
    # The sheets to convert, once for all datasets, for each source that is a workbook. 0 is the first.
    workbooks: ClassVar[dict[str, list[str | int]]] = {}

    @model_validator(mode="before")
    @classmethod
    def _follow_the_genes(cls, written: Any) -> Any:
        """Restate the matrices' `identifiers` so that the dataset's own key is that of its genes, if it has any."""
        matrices = written.get("matrices") if isinstance(written, dict) else None
        if not isinstance(matrices, dict) or not all(isinstance(keys, dict) for keys in matrices.values()):
            return written
        default = written.get("identifiers", "hgnc")
        kinds = {name: keys.get("identifiers") or default for name, keys in matrices.items()}
        if (leading := leading_identifiers(list(kinds.values()))) in (default, None):
            return written
        restated = {name: keys | {"identifiers": kinds[name]} for name, keys in matrices.items()}
        return written | {"identifiers": leading, "matrices": restated}

    @property
    def matrix_identifiers(self) -> dict[str, Identifiers]:
        """The `identifiers` of each matrix, for a reader whose matrices are named in the config."""
        matrices = getattr(self, "matrices", {})
        return {name: matrix.identifiers or self.identifiers for name, matrix in matrices.items()}

    @property
    def has_genes(self) -> bool:
        """Whether features are human genes or their orthologues, so that the built-in priors apply."""
        return self.identifiers in ("hgnc", "mouse")

    @property
    def has_treatments(self) -> bool:
        return False

    @property
    def source_names(self) -> list[str]:
        """The catalogue sources that it reads, apart from the nomenclature."""
        return []

    @property
    def paths(self) -> dict[str, str]:
        """The user's files that it reads, by their key in the config."""
        return {}

    @property
    def origin(self) -> str:
        """What holds its annotations, for messages."""
        return self.source_names[0] if self.source_names else self.reader


class FilesDataset(AnyDataset):
    reader: str = "files"
    matrices: dict[Name, MatrixConfig] = Field(min_length=1)
    """One or more matrices, by name. The first decides which samples there are."""
    samples: Sheets | None = None
    """The sample sheet, or a list of sheets to join. Each names samples or patients."""
    responses: ResponsesConfig | None = None
    """The table of responses to treatments."""

    @property
    def has_treatments(self) -> bool:
        return self.responses is not None

    @property
    def paths(self) -> dict[str, str]:
        return paths_by_key(self.matrices, self.samples, self.responses)

    @property
    def origin(self) -> str:
        sheets = [sheet.path for sheet in as_sheets(self.samples)] or [next(iter(self.paths.values()))]
        return " with ".join(Path(path).name for path in sheets)


class OneFileDataset(AnyDataset):
    """A dataset in one file, which is a catalogue `source` or a local `path`."""

    source: Name | None = None
    """The file's name in the catalogue of sources."""
    path: str | None = None
    """A local file or folder, in place of `source`."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.source is None) == (self.path is None):
            raise ValueError("give either `source`, a name from the catalogue, or `path`")
        return self

    @property
    def source_names(self) -> list[str]:
        return [self.source] if self.source else []

    @property
    def paths(self) -> dict[str, str]:
        return {"path": self.path} if self.path else {}

    @property
    def origin(self) -> str:
        return self.source or Path(self.path or "").name


class PdxeDataset(AnyDataset):
    tumour_type: Literal["BRCA", "CM", "CRC", "GC", "NSCLC", "PDAC"] | None = None
    """Keep only this type."""
    workbooks: ClassVar = {"pdxe": ["RNAseq_fpkm", "PCT raw data", "PCT curve metrics"]}

    @property
    def has_treatments(self) -> bool:
        return True

    @property
    def source_names(self) -> list[str]:
        return ["pdxe"]


class GdscDataset(AnyDataset):
    cancer_type: str | None = None
    """Keep only this type, as Cell Model Passports names it."""
    expression: MatrixConfig | None = None
    """A matrix with `SIDM` IDs, to use in place of the RNA-seq read counts."""
    workbooks: ClassVar = {"gdsc1": [0], "gdsc2": [0]}

    @property
    def has_treatments(self) -> bool:
        return True

    @property
    def source_names(self) -> list[str]:
        return ["gdsc_models", "gdsc1", "gdsc2", *([] if self.expression else ["gdsc_rnaseq", "gdsc_genes"])]

    @property
    def paths(self) -> dict[str, str]:
        return _paths({"expression": self.expression})

    @property
    def matrix_identifiers(self) -> dict[str, Identifiers]:
        return {"expression": (self.expression and self.expression.identifiers) or self.identifiers}


class MemberConfig(Section):
    member: str
    """A file in the study, or the `stable_id` that its meta file gives it."""
    scale: Scale
    """What its values are."""
    identifiers: Identifiers | None = None
    """What its features are, if not as the dataset says."""


class CbioportalDataset(OneFileDataset):
    matrices: dict[Name, MemberConfig] = Field(min_length=1)
    """One or more of the study's matrices, by name."""


class TischDataset(AnyDataset):
    expression_source: Name = "tisch_expression"
    """The source of the `.h5` file."""
    cells_source: Name = "tisch_cells"
    """The source of the cells' table."""
    max_cells: PositiveInt | None = None
    """Read only a random draw of so many cells."""
    seed: NonNegativeInt = 0
    """The seed of that draw."""

    @property
    def source_names(self) -> list[str]:
        return [self.cells_source, self.expression_source]


class TabularDataset(OneFileDataset):
    identifiers: Identifiers = "none"
    label: str | None = None
    """The outcome, which the dataset calls `label`. By default, the last column."""


class SimulationDataset(AnyDataset):
    identifiers: Literal["none"] = "none"
    samples: PositiveInt = 1000
    """The number of samples."""
    informative: PositiveInt = 10
    """The number of features that tell the classes apart."""
    noise: NonNegativeInt = 90
    """The number of features that do not."""
    classes: int = Field(6, ge=2)
    """The number of classes, in the outcome `label`."""
    separation: PositiveFloat = 1.0
    """scikit-learn's `class_sep`."""
    seed: NonNegativeInt = 0
    """The seed of the simulation."""

    @model_validator(mode="after")
    def _has_room_for_its_classes(self) -> Self:
        if self.informative < (least := (2 * self.classes - 1).bit_length()):
            raise ValueError(f"{self.classes} classes need `informative` of at least {least}")
        return self


READERS: dict[str, type[AnyDataset]] = {
    "files": FilesDataset,
    "pdxe": PdxeDataset,
    "gdsc": GdscDataset,
    "cbioportal": CbioportalDataset,
    "tisch": TischDataset,
    "tabular": TabularDataset,
    "simulation": SimulationDataset,
}


def parse_dataset(written: Any) -> AnyDataset:
    """Validate one entry of `datasets` as the settings of its reader."""
    if isinstance(written, AnyDataset):
        return written
    reader = str(written.get("reader", "files")) if isinstance(written, dict) else "files"
    if reader not in READERS:
        raise ValueError(f'unknown reader "{reader}"; {suggestion(reader, READERS)}')
    return READERS[reader].model_validate(written)


DatasetConfig = Annotated[SerializeAsAny[AnyDataset], BeforeValidator(parse_dataset)]


def paths_by_key(
    matrices: Mapping[str, TableConfig], samples: Sheets | None, responses: TableConfig | None
) -> dict[str, str]:
    """List a cohort's files, by their key in the config."""
    tables: dict[str, TableConfig | None] = (
        {f"samples.{i}": sheet for i, sheet in enumerate(samples)}
        if isinstance(samples, list)
        else {"samples": samples}
    )
    return _paths(
        tables | {"responses": responses} | {f"matrices.{name}": file for name, file in matrices.items()}
    )


def _paths(tables: Mapping[str, TableConfig | None]) -> dict[str, str]:
    maps = {f"{key}.gene_map": file.gene_map for key, file in tables.items() if isinstance(file, MatrixFile)}
    return {f"{key}.path": table.path for key, table in {**tables, **maps}.items() if table}
