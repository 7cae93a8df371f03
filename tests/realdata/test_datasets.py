"""The public cohorts, built from their stand-ins."""

from functools import cache
from pathlib import Path

import pytest
import yaml
from scipy import sparse
from snakemake.utils import update_config

from priortab.data.genes import GeneTable
from priortab.data.outcomes import labelled_rows
from priortab.io.account import ProcessingLog
from priortab.paths import ROOT
from priortab.sources.cohorts.registry import build_dataset
from priortab.stages.loading import load_settings
from priortab.stages.sources import source_path

# The types of one source share their genes, so one of each stands for the rest.
COHORTS = ["pdx_brca", "gdsc_me", "metabric", "tcga_brca", "tcga_luad", "tisch_brca"]


@pytest.fixture(scope="module")
def settings(real_data):
    config = yaml.safe_load((ROOT / "config" / "full.yaml").read_bytes())
    update_config(config, yaml.safe_load(Path(__file__).with_name("config.yaml").read_bytes()))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        yield load_settings(config)


@pytest.fixture(scope="module")
def genes(settings):
    return GeneTable.read(source_path(settings, "hgnc"))


@pytest.fixture(scope="module")
def cohort(settings):
    @cache
    def build(name):
        config = settings.datasets[name]
        sources = {source: source_path(settings, source) for source in config.source_names}
        return build_dataset(config, sources, source_path(settings, "hgnc"))

    return build


@pytest.mark.parametrize("name", COHORTS)
def test_nine_in_ten_protein_coding_genes_resolve(cohort, genes, name):
    """A feature that did not resolve may be protein-coding, so all of them count against the cohort."""
    dataset = cohort(name)
    found = dataset.features["gene"]
    lost = sum(
        count
        for what, action, count, *_ in dataset.account.entries
        if (what, action) == ("features", "dropped")
    )
    coding = found.isin(genes.protein_coding).sum()
    share = coding / (coding + (found == "").sum() + lost)
    print(f"{name}: {len(dataset.samples):,} samples, {len(found):,} features, {share:.1%} resolved")
    assert share >= 0.9


def test_the_cohorts_have_the_sizes_that_their_files_hold(cohort):
    assert len(cohort("pdx_brca").responses) == 789
    assert len(cohort("gdsc_me").samples) == 52
    assert not cohort("gdsc_me").responses.duplicated(["sample", "treatment"]).any()
    assert [len(cohort(name).samples) for name in ("metabric", "tcga_brca", "tcga_luad")] == [1904, 946, 448]
    assert sparse.issparse(cohort("tisch_brca").matrix)
    assert cohort("tabular_pol").matrix.shape == (10_082, 26)


@pytest.mark.parametrize(
    "name", ["pdx_brca", "gdsc_me", "metabric_subtype", "metabric_survival", "transfer_luad"]
)
def test_the_papers_outcomes_pass_the_checks_with_most_of_their_samples(settings, cohort, name):
    experiment = settings.experiments[name]
    dataset = cohort(experiment.dataset)
    table, _ = labelled_rows(dataset, experiment, name, ProcessingLog())
    assert table["sample"].nunique() > 0.95 * len(dataset.samples)
