"""A finding is stored with its account, and one policy decides what follows."""

import pytest
from pydantic import ValidationError

from priortab.config.outcomes import CohortConfig
from priortab.data.export import read_tsv, write_tsv
from priortab.errors import InputError
from priortab.findings import Finding, enforce
from priortab.io.account import ProcessingLog

STOP = Finding("synthetic_samples", "2 samples are mixtures of others", "remove them", ["S1", "S2"])
DOUBT = Finding("other_explanation", "it goes with the outcome", names=["site, as written"], p_value=0.0042)


def test_findings_survive_the_accounts_file(tmp_path):
    account = ProcessingLog()
    account.note("warning", "kept", 1, "a warning with no kind")
    for finding in (STOP, DOUBT, Finding("unusual_samples", "no names")):
        account.report(finding)
    write_tsv(account.table(), tmp_path / "account.tsv")
    stop, doubt, listed = ProcessingLog.from_table(read_tsv(tmp_path / "account.tsv")).findings
    assert (stop.text, stop.names) == ("2 samples are mixtures of others; remove them", ["S1", "S2"])
    assert (doubt.text, doubt.names) == ("it goes with the outcome (p = 0.0042)", ["site, as written"])
    assert [each.in_first_answer for each in (stop, doubt, listed)] == [True, True, False]
    assert listed.names == []


def test_a_stop_names_the_key_that_accepts_it():
    with pytest.raises(InputError, match=r"remove them\. .*`accept: \[synthetic_samples\]`"):
        enforce([DOUBT, STOP], ["target_copy"])
    config = CohortConfig(task="regression", target="y", accept="synthetic_samples")
    enforce([DOUBT, STOP], config.accept)


def test_an_unknown_kind_cannot_be_accepted():
    with pytest.raises(ValidationError, match='did you mean "synthetic_samples"'):
        CohortConfig(task="regression", target="y", accept=["synthetic"])
