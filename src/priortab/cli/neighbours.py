"""`priortab neighbours`: one gene's neighbours in PLATO, as a table and a picture."""

from pathlib import Path
from typing import Annotated

import typer

from priortab.errors import InputError

PICTURES = (".svg", ".pdf", ".png")


def neighbours(
    folder: Annotated[Path, typer.Argument(help="results/experiments/NAME, or a saved model's folder.")],
    gene: Annotated[str, typer.Argument(help="A measured gene, such as ESR1.")],
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw them, to a new .svg, .pdf or .png file.")
    ] = None,
) -> None:
    """Print a gene's neighbours, with their relations and PLATO's attention."""
    import pandas as pd

    from priortab.api.neighbours import plot_neighbours
    from priortab.data.export import TEXT_COLUMNS, read_tsv
    from priortab.data.features import shown_names
    from priortab.models.storage import MANIFEST
    from priortab.prediction.insides import select_gene, unproven_warning
    from priortab.prediction.saved import load_model

    if picture and (
        picture.suffix.lower() not in PICTURES or picture.exists() or not picture.parent.is_dir()
    ):
        raise InputError(f"--picture {picture}: name a new .svg, .pdf or .png file in a folder that exists")
    if (folder / MANIFEST).is_file():
        table = load_model(folder).neighbours(gene)
    elif (folder / "attention.tsv").is_file():
        measured = shown_names(pd.read_parquet(folder / "cohort" / "features.parquet"))
        table = select_gene(read_tsv(folder / "attention.tsv", TEXT_COLUMNS), gene, measured)
        if warning := unproven_warning(table):
            typer.echo(f"Warning: {warning}.", err=True)
    else:
        raise InputError(
            f"{folder} is no saved model, and has no attention.tsv; name the folder of an experiment that has "
            "plato among its `models`, and among its `importance` if it sets that"
        )
    if table.empty:
        typer.echo(f"{gene} has no measured neighbour in the graph.")
        return
    typer.echo(table.to_string(index=False, float_format="{:.3f}".format))
    if picture:
        plot_neighbours(table).savefig(picture)
