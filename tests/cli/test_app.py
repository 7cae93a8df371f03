import pytest
from typer.testing import CliRunner

from priortab.cli.app import app


@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        ("init --matrix a.tsv --target y --target=z", "--target"),
        ("predict model new.tsv -o a.tsv --output b.tsv", "--output"),
    ],
)
def test_a_second_value_for_an_option_is_refused_and_not_ignored(arguments, option):
    result = CliRunner().invoke(app, arguments.split())
    assert result.exit_code == 2
    assert f"{option} is given 2 times, but takes one value" in result.output
