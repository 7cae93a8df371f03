"""The Broad Institute's GCT, versions 1.2 and 1.3."""

from dataclasses import replace

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError
from priortab.io.cells import Cells
from priortab.io.layout import find_table
from priortab.io.matrix import Matrix
from priortab.io.orientation import table_matrix


def read_gct(cells: Cells, file: MatrixFile) -> Matrix | None:
    """Read a GCT file, without version 1.3's descriptions of rows and columns. Returns None for others."""
    head = cells.head()
    if len(head) < 3 or head[0][1][0] not in ("#1.2", "#1.3"):
        return None
    (_, version), (_, sizes), (line, _) = head[:3]
    grid, left_out = find_table(cells, line, pad=False), []
    if version[0] == "#1.3":
        if len(sizes) < 4 or not all(size.isdecimal() for size in sizes[:4]):
            raise InputError(f"{cells.origin}, line 2: GCT 1.3 gives four sizes here; export the file again")
        left_out = [name for name in grid.names[1 : int(sizes[2]) + 1] if "symbol" not in name.casefold()]
        cells.skip_to(line + int(sizes[3]) + 1)
    file = file.model_copy(update={"samples_in": "columns", "exclude": [*file.exclude, *left_out]})
    return replace(table_matrix(grid, file, None, ()), layout="GCT")
