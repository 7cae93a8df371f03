from importlib import import_module

import pytest

from run import ROWS


@pytest.mark.xdist_group("benchmarks")
@pytest.mark.parametrize("row", ROWS)
def test_each_row_of_make_bench_names_a_function_that_imports(row):
    module, function = ROWS[row].split(":")
    assert callable(getattr(import_module(module), function))
