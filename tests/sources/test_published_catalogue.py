"""The catalogue of published results: its entries, readers, directions, known cohorts and search."""

import gzip
import hashlib
import re
import tarfile

import pandas as pd
import pytest
from typer.testing import CliRunner

from priortab import InputError
from priortab.cli.app import app
from priortab.config.published import find_published, published_files, published_results, tcga_projects
from priortab.sources.catalogue import catalogue
from priortab.sources.published.directions import higher_side
from priortab.sources.published.overlap import sign_of_overlap
from priortab.sources.published.readers import READERS, read_published, read_sample_list
from priortab.sources.published.search import all_entries, search, suggest
from priortab.tasks import TASKS

SURVIVAL, REGRESSION = TASKS["survival"](), TASKS["regression"]()
GMT = "LEE_FLU_UP\t\tIFIT1\tMX1\nLEE_FLU_DN\t\tCD3E\nLEE_GOUT_DN\t\tABCG2\nLEE_TARGETS\t\tMYC\n"


def classes(*labels):
    return TASKS["classification"](labels)


def names(entries):
    return [entry.name for entry in entries]


def test_every_entry_is_described_and_its_file_is_pinned():
    for name, entry in published_results().items():
        assert (
            entry.meaning and entry.cohorts and entry.citation and entry.licence and entry.reader in READERS
        )
        assert "{" not in entry.meaning + entry.cohorts + entry.citation + entry.direction, name
        assert entry.direction or not (entry.high or entry.risk), name
        for source in map(catalogue().get, entry.sources):
            assert source.version.startswith("commit ") and (source.sha256 or source.mentions), name


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("tcga_luad_survival", "7157\t0.3\t0.05\n672\t-0.1\t0.3173\n", {"7157": 1.96, "672": -1}),
        (
            "tcga_ras_mutation",
            "\tfeature\tweight\tabs\n5\tSPRY2\t0.5\t0.5\n8008\tGBM\t-0.4\t0.4\n7\tMYC\t0\t0\n",
            {"SPRY2": 0.5},
        ),
        ("thompson_emt", "gene_name,weight\nCDH1,-1\nVIM,1\n", {"CDH1": -1, "VIM": 1}),
        ("cinsarc", "signature_id,gene_symbol,gene_weight\ncinsarc,BUB1,\nother,MYC,2\n", {"BUB1": 1}),
        ("stargeo_asthma", "mygene_entrez\tfixed_zscore\trandom_zscore\n3596\t9\t2.5\n", {"3596": 2.5}),
        ("msigdb_lee_flu", GMT, {"IFIT1": 1, "MX1": 1, "CD3E": -1}),
        ("MSigDB_LEE_GOUT", GMT, {"ABCG2": -1}),
    ],
)
def test_readers_give_signed_weights(saved, name, text, expected):
    weights = read_published(find_published(name), saved("file.txt", text))
    assert weights.to_dict() == pytest.approx(expected, abs=1e-3)


def test_a_wrong_file_or_set_is_named(saved):
    with pytest.raises(InputError, match='did you mean "msigdb_lee_flu"'):
        read_published(find_published("msigdb_lee_flu_up"), saved("sets.gmt", GMT))
    with pytest.raises(InputError, match=r'does not hold "gene70".*sources\.genefu_gene70'):
        read_published(find_published("gene70"), saved("sig.rda", GMT))


@pytest.mark.parametrize(
    ("name", "heading", "labels", "expected"),
    [
        ("ayers_interferon", "outcome", ("NR", "R"), "R"),
        ("ayers_interferon", "outcome", ("Responder", "Non-responder"), "Responder"),
        ("ayers_interferon", "recist", ("CR/PR", "SD/PD"), "CR/PR"),
        ("ayers_interferon", "benefit", ("no durable benefit", "durable benefit"), "durable benefit"),
        ("ayers_interferon", "response", ("0", "1"), "1"),
        ("ayers_interferon", "non_responder", ("no", "yes"), "no"),
        ("ayers_interferon", "progression", ("no", "yes"), "no"),
        ("ayers_interferon", "drug", ("R", "S"), None),
        ("thompson_emt", "outcome", ("NR", "R"), "NR"),
        ("gene70", "outcome", ("relapse", "relapse-free"), "relapse"),
        ("gene70", "relapse_free_5y", ("False", "True"), "False"),
        ("gene70", "time_to_relapse", ("low", "high"), None),
        ("gene70", "survival", ("0", "1"), None),
        ("gene70", "group", ("high risk", "low risk"), "high risk"),
        ("tcga_ov_survival", "long_survivor", ("short", "long"), "short"),
        ("tcga_tp53_mutation", "p53", ("TP53_mut", "TP53_WT"), "TP53_mut"),
        ("tcga_tp53_mutation", "status", ("mutated", "unmutated"), "mutated"),
        ("tcga_tp53_mutation", "tp53_wildtype", ("no", "yes"), None),
        ("desmedt_esr1", "ER status", ("negative", "positive"), "positive"),
        ("desmedt_esr1", "subtype", ("ER+/HER2-", "ER-/HER2+"), "ER+/HER2-"),
        ("desmedt_esr1", "triple_negative", ("no", "yes"), None),
        ("genomic_grade", "grade", ("high", "low"), "high"),
        ("tb_kaforou_27", "group", ("active TB", "latent TB"), "active TB"),
        ("tb_kaforou_27", "group", ("LTBI", "healthy"), None),
        ("stargeo_psoriasis", "group", ("healthy", "lesional"), "lesional"),
        ("pam50_luma", "subtype", ("Basal", "Luminal A", "Luminal B"), "Luminal A"),
        ("msigdb_lee_flu", "flu", ("no", "yes"), None),
    ],
)
def test_words_give_the_direction_or_leave_it_open(name, heading, labels, expected):
    for order in (labels, labels[::-1]):
        assert higher_side(find_published(name), classes(*order), heading) == expected


def test_survival_follows_the_entry_and_a_value_is_never_guessed():
    entries = map(find_published, ["gene70", "ayers_interferon", "desmedt_esr1"])
    assert [higher_side(entry, SURVIVAL, "os") for entry in entries] == ["high_risk", "low_risk", None]
    assert higher_side(find_published("gene70"), REGRESSION, "days_to_relapse") is None


@pytest.mark.parametrize(
    ("name", "text", "is_own"),
    [
        ("tcga_luad_survival", "TCGA.05.4244.01A", True),
        ("tcga_brca_survival", "TCGA.05.4244.01A", False),
        ("tcga_brca_survival", "TCGA-00-4244", True),
        ("tcga_brca_survival", "tcga_er_2020.csv", True),
        ("tcga_tp53_mutation", "TCGA-05-4244", True),
        ("tcga_tp53_mutation", "luad_tcga", True),
        ("tcga_luad_survival", "ATCGATTC", False),
        ("tb_kaforou_27", "geo/GSE37250_series_matrix.txt.gz", True),
        ("tb_kaforou_27", "GSE372501", False),
        ("tb_sweeney_od_3", "GSM2886040_sample", True),
        ("tb_kaforou_27", "GSM2886040", False),
        ("gene70", "NKI295.csv", True),
        ("gene70", "ranking.csv", False),
        ("msigdb_blaveri_bladder_cancer", "GSM31819", True),
        ("msigdb_lee_flu", "TCGA-05-4244", False),
    ],
)
def test_an_entry_knows_its_cohorts(name, text, is_own):
    assert sign_of_overlap(find_published(name), ["patient 1", text]) == (text if is_own else None)


def test_barcodes_of_another_project_outweigh_a_bare_mention_of_tcga():
    texts = ["TCGA-AA-3517-01A", "tcga/counts.tsv", "TCGA-COAD"]
    assert sign_of_overlap(find_published("tcga_read_survival"), texts) is None
    assert sign_of_overlap(find_published("tcga_read_survival"), [*texts, "read_tcga.csv"]) == "read_tcga.csv"
    assert sign_of_overlap(find_published("tcga_read_survival"), [*texts, "TCGA-AG-3574"]) == "TCGA-AG-3574"


@pytest.mark.parametrize("project", ["brca", "luad"])
def test_real_barcodes_belong_to_their_project_alone(real_data, project):
    with tarfile.open(real_data / "cbioportal" / f"{project}_tcga_pan_can_atlas_2018.tar.gz") as archive:
        sheets = [archive.extractfile(member).read() for member in archive if "clinical" in member.name]
    sites = re.findall(r"TCGA-(\w\w)-\w{4}", b"".join(sheets).decode())
    assert {tcga_projects().get(site) for site in sites} == {project.upper()}


def test_a_checked_citation_is_the_one_in_its_collections_files(real_data):
    folder = real_data / "published"
    dois = pd.read_csv(folder / "hacksig" / "hacksig_signatures.csv.gz").groupby("signature_id").first()
    about = pd.read_csv(folder / "immunotherapy" / "signature_information_io.csv.gz", encoding="latin1")
    checked = [entry for entry in published_results().values() if entry.is_citation_checked]
    assert len(checked) == 47
    for entry in checked:
        if entry.reader == "hacksig":
            assert entry.citation == "doi:" + dois.loc[entry.member, "publication_doi"]
        else:
            signature = catalogue()[entry.source].url.rpartition("/")[2].removesuffix(".csv")
            assert entry.citation.endswith(f"PMID {about.set_index('signature').loc[signature, 'PMID']}")


def test_a_list_of_samples_is_searched_too(saved):
    listed = read_sample_list(saved("samples.tsv", "gsm_name\tgse_name\nGSM12\tGSE3\n"))
    assert sign_of_overlap(find_published("stargeo_asthma"), ["GSM123", "gsm12.CEL"], listed) == "gsm12.CEL"


def test_a_search_needs_every_word(saved):
    found = names(search("lung survival", all_entries()))
    assert found[:2] == ["tcga_luad_survival", "tcga_lusc_survival"] and "stargeo_lung_cancer" not in found
    assert names(search("flu", all_entries(saved("sets.gmt", GMT)))) == ["msigdb_lee_flu"]


def test_suggestions_fit_both_the_outcome_and_the_disease():
    assert names(suggest(SURVIVAL, "os_days", "patients with ovarian cancer")) == ["tcga_ov_survival"]
    assert names(suggest(classes("wild_type", "mutant"), "tp53", "")) == ["tcga_tp53_mutation"]
    assert "ayers_t_cell_inflamed" in names(suggest(classes("NR", "R"), "response", "anti-PD-1 in melanoma"))
    assert {"gene70", "tcga_brca_survival"} <= set(
        names(suggest(SURVIVAL, "os", "overall survival, breast cancer"))
    )
    assert suggest(SURVIVAL, "os_days", "") == []
    assert "ayers_interferon" not in names(
        suggest(classes("NR", "R"), "response", "infliximab for arthritis")
    )


def test_the_command_describes_entries_and_downloads_msigdb_once(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").write_text(
        f"sources: {{msigdb_cgp: {{url: '{server.offer('/a.gmt', GMT.encode())}'}}}}"
    )

    def output(*arguments):
        return CliRunner().invoke(app, ["published", *arguments], catch_exceptions=False).output

    shown = output("lung", "survival")
    assert all(text in shown for text in ("shorter survival", "TCGA-LUAD", "Anaya", "MIT", "model-labelled"))
    assert "[unverified]" in shown and "[unverified]" not in output("cinsarc")
    assert "add --msigdb" in output("gout") and not server.seen
    assert "msigdb_lee_gout" in output("gout", "--msigdb") and "msigdb_lee_gout" in output("gout")
    assert len(server.seen) == 1


def test_real_files_have_their_checksums_and_known_genes_point_the_right_way(real_data):
    folder = real_data / "published"
    files = pd.read_csv(folder / "files.tsv", sep="\t", index_col="address")["file"]
    paths = {
        name: folder / files[keys["url"]] for name, keys in published_files().items() if "sha256" in keys
    }
    for name, path in paths.items():
        stored = path.read_bytes()
        was_gzipped_later = path.suffix == ".gz" and not catalogue()[name].url.endswith(".gz")
        assert hashlib.sha256(gzip.decompress(stored) if was_gzipped_later else stored).hexdigest() == (
            catalogue()[name].sha256
        )
    # By symbol or Entrez ID: AURKA 6790, BCL2 596, SCUBE2 57758, ESR1 2099, KRT5 3852, IFI44L 10964, DKK1 22943.
    for name, higher, lower in [
        ("gene70", "4318", "57758"),
        ("oncotype", "6790", "596"),
        ("genomic_grade", "6790", None),
        ("pam50_basal", "3852", "2099"),
        ("desmedt_esr1", "2099", None),
        ("tcga_tp53_mutation", None, "DDB2"),
        ("tcga_luad_survival", "22943", None),
        ("tb_sweeney_od_3", "GBP5", "KLF2"),
        ("tb_roe_3", "BATF2", None),
        ("stargeo_lupus", "10964", None),
    ]:
        entry = find_published(name)
        weights = read_published(entry, paths[entry.source]).groupby(level=0).mean()
        assert (higher is None or weights[higher] > 0) and (lower is None or weights[lower] < 0), name
