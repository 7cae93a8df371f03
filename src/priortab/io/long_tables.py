"""Long tables, which have a row for each sample and feature, as wide ones."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError, listing
from priortab.io.columns import find_column
from priortab.io.frames import INDEX
from priortab.io.limits import DENSE_VALUES, check_count
from priortab.io.matching import match_ids
from priortab.io.notation import as_texts
from priortab.io.roles import has_role
from priortab.io.values import NARROW_COLUMNS, Numbers

# Of several measures, these are read unless `layer` names another. The first two are Olink's.
USUAL_MEASURES = ("npx", "quantified_value", "value")


def could_be_long(numbers: Numbers, file: MatrixFile, known: Collection[str]) -> bool:
    """Test whether a table has two columns of labels and a few of numbers, which are not headed by samples."""
    is_narrow = numbers.labels.shape[1] >= 2 and len(numbers.columns) <= NARROW_COLUMNS
    if not is_narrow or file.samples_in == "columns" or match_ids(numbers.columns, known):
        return False
    first = numbers.labels.iloc[:, 0]
    return not (first.isin(known).mean() > 0.5 and first.is_unique)


def sample_column(labels: pd.DataFrame, file: MatrixFile, known: Collection[str], origin: str) -> str | None:
    """Return the column that the config, the other files' IDs or a heading says holds the samples."""
    if file.id_column:
        return find_column(labels, file.id_column, origin).name
    matches = {
        name: len(match_ids(labels[name].unique(), known)) for name in labels if not _is_index(labels[name])
    }
    most = max(matches.values(), default=0)
    # `known` also holds a sheet's classes and numbers, so a heading decides among those that match about as well.
    fitting = [name for name, count in matches.items() if 2 * count >= most]
    named = [name for role in ("sample", "patient") for name in fitting if has_role(name, role)]
    return named[0] if named else max(fitting, key=matches.__getitem__) if most else None


def pivot(numbers: Numbers, samples: str | None, layer: str | None, origin: str) -> Numbers | None:
    """Spread a long table over the two columns that together identify a row. Returns None for any other table.

    The column `samples`, if it is known, names the new rows. Columns that describe one side become that side's
    labels, and those that vary within both are left out.
    """
    codes = {
        name: pd.factorize(column)[0] for name, column in numbers.labels.items() if not _is_index(column)
    }
    if (keys := _key_columns(codes, samples)) is None:
        return None
    rows, columns = _number_repeats(codes[keys[0]], codes[keys[1]])
    shape = (rows.max() + 1, columns.max() + 1)
    numeric = pd.DataFrame(numbers.values, columns=numbers.columns)
    numeric = numeric.loc[:, ~numeric.columns.duplicated()]
    codes |= {name: pd.factorize(column)[0] for name, column in numeric.items()}
    of_rows = _constant_within(rows, codes)
    of_columns = [name for name in _constant_within(columns, codes) if name not in of_rows]
    measures = [name for name in numeric if name not in (*of_rows, *of_columns)]

    # Patients x visits, or proteins x sites, are wide tables with two keys.
    is_full_grid = len(measures) == 1 and 2 * len(rows) >= shape[0] * shape[1]
    if not 0 < len(measures) < shape[1] or not (samples or is_full_grid):
        return None
    measure = find_column(numeric, layer, origin).name if layer else _usual_measure(measures, keys, origin)
    check_count(shape[0] * shape[1], DENSE_VALUES, "values", origin)
    # Counts that go down to 1, and never to 0, list only what was found.
    omits_zeros = numeric[measure].min() == 1 and (numeric[measure] % 1 == 0).all()
    values = np.full(shape, 0 if omits_zeros else np.nan, np.float32)
    values[rows, columns] = numeric[measure]

    def labels(names: list[str], groups: np.ndarray) -> pd.DataFrame:
        first = np.unique(groups, return_index=True)[1]
        both = pd.concat([numbers.labels.iloc[first], as_texts(numeric.iloc[first])], axis=1)
        return both[names].reset_index(drop=True)

    of_columns = [name for name in of_columns if name not in numeric]
    measure += ", with 0 for the pairs that it lacks" if omits_zeros else ""
    return Numbers(values, labels(of_columns, columns), labels(of_rows, rows), numbers.delimiter, measure)


def _key_columns(codes: dict[str, np.ndarray], samples: str | None) -> tuple[str, str] | None:
    """Return two columns whose values repeat, and whose pairs mostly do not. The first is `samples`, if given."""
    sizes = {name: int(column.max()) + 1 for name, column in codes.items()}
    if len(codes) < 2 or (samples and samples not in codes):
        return None
    first = samples or max(sizes, key=sizes.__getitem__)
    n_rows = len(codes[first])
    if 2 * max(sizes.values()) > n_rows:  # a column names the rows by itself
        return None
    pairs = {
        name: len(pd.unique(codes[first] * sizes[name] + codes[name])) for name in codes if name != first
    }
    second = max(pairs, key=lambda name: (pairs[name], -sizes[name]))
    return (first, second) if pairs[second] >= max(2 * sizes[first], n_rows / 2) else None


def _number_repeats(rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give a repeated pair a further row, as for a control on each plate, or column, as for an assay on two panels."""
    repeat = pd.Series(rows).groupby([rows, columns]).cumcount().to_numpy()
    row_share, column_share = (
        len(np.unique(side[repeat > 0])) / (side.max() + 1) for side in (rows, columns)
    )
    if row_share <= column_share:
        return pd.factorize(rows * (repeat.max() + 1) + repeat)[0], columns
    return rows, pd.factorize(columns * (repeat.max() + 1) + repeat)[0]


def _constant_within(groups: np.ndarray, codes: dict[str, np.ndarray]) -> list[str]:
    first_of_group = np.unique(groups, return_index=True)[1][groups]
    return [name for name, column in codes.items() if np.array_equal(column, column[first_of_group])]


def _usual_measure(measures: list[str], keys: tuple[str, str], origin: str) -> str:
    usual = [name for wanted in USUAL_MEASURES for name in measures if name.casefold() == wanted]
    if len(measures) > 1 and not usual:
        raise InputError(
            f'{origin} has a row for each "{keys[0]}" and "{keys[1]}", and several columns of values; set `layer` '
            f"to one of {listing(measures, 20)}. If each row is a sample instead, give each its own ID"
        )
    return (usual or measures)[0]


def _is_index(column: pd.Series) -> bool:
    return (column.name == INDEX or has_role(column.name, "row_number")) and column.iloc[0].isdigit()
