"""Small cohorts with a planted signal, written as archives and instruments write them."""

import gzip
import hashlib
import uuid
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.data.genes import GeneTable
from priortab.data.mouse import orthologues
from priortab.paths import ROOT

SAMPLES = [f"S{number:02}" for number in range(1, 25)]
RESPONSE = pd.Series(["yes", "no"] * 12, SAMPLES, name="response")


@cache
def genes(count=240):
    """Human genes that have every kind of ID and a mouse orthologue."""
    table = GeneTable.read(ROOT / "resources/example/hgnc.tsv.gz").table
    table = table[table["uniprot_ids"].str.fullmatch(r"\w{6}") & ~table["uniprot_ids"].duplicated(keep=False)]
    mouse = (
        orthologues().drop_duplicates("symbol").query("ensembl != '' and entrez != ''").add_prefix("mouse_")
    )
    table = table.query("entrez_id != '' and ensembl_gene_id != ''")
    return (
        table.merge(mouse, left_on="symbol", right_on="mouse_human").iloc[::50][:count].reset_index(drop=True)
    )


def counts(seed=0):
    """Genes x samples. The first 30 genes are three times as high in responders. Seeds share the genes' levels."""
    levels = np.random.default_rng(0).lognormal(5, 1.5, (len(genes()), 1))
    rng = np.random.default_rng([seed, 1])
    means = levels * rng.lognormal(0, 0.3, (len(levels), len(SAMPLES)))
    means[:30, ::2] *= 3
    return pd.DataFrame(rng.poisson(means), genes()["symbol"].to_numpy(), SAMPLES)


def intensities(seed=0):
    """As `counts`, with 0 below a detection limit."""
    values = counts(seed)
    return values.where(values > 30, 0) * 10_007


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def tsv(path, table, header=True):
    return write(path, pd.DataFrame(table).to_csv(sep="\t", index=False, header=header, lineterminator="\n"))


def sheet(path="samples.tsv"):
    return tsv(path, RESPONSE.rename_axis("sample").reset_index())


def accessions(first):
    return [f"GSM{first + number}" for number in range(len(SAMPLES))]


def series_matrix(path, values, characteristics, platform="GPL9", ids=None, organism="Homo sapiens"):
    """`values` is probes x samples, or None. `characteristics` has a list of cells for each sample."""
    ids = ids or list(values.columns)
    rows = {"title": [f"biopsy {each[3:]}" for each in ids], "geo_accession": ids}
    rows |= {"organism_ch1": [organism] * len(ids), "platform_id": [platform] * len(ids)}
    lines = [*rows.items()]
    lines += [("characteristics_ch1", row) for row in pd.DataFrame(characteristics).fillna("").T.to_numpy()]
    text = (
        '!Series_title\t"A 5" biopsy"\n!Series_supplementary_file\t"ftp://host/suppl/own_counts.csv.gz"\n\n'
    )
    text += "".join(
        f"!Sample_{key}\t" + "\t".join(f'"{cell}"' for cell in cells) + "\n" for key, cells in lines
    )
    table = pd.DataFrame(columns=ids) if values is None else values
    table = table.rename_axis("ID_REF").to_csv(sep="\t", quoting=2, lineterminator="\n")
    return write(path, f"{text}!series_matrix_table_begin\n{table}!series_matrix_table_end\n")


def platform(path, table, first_line="^PLATFORM = GPL9"):
    text = pd.DataFrame(table).to_csv(sep="\t", index=False, lineterminator="\n", quoting=3)
    return write(path, f"{first_line}\n#ID = probe\n!platform_table_begin\n{text}!platform_table_end\n")


def array_series(path, seed=0, platform="GPL9", samples=24):
    values = (
        np.log2(counts(seed) + 1.5)
        .round(3)
        .set_axis(probes())
        .set_axis(accessions(1000 * seed + 100), axis=1)
    )
    cells = [[f"response: {each}", f"age: {30 + i}"] for i, each in enumerate(RESPONSE)]
    return series_matrix(path, values.iloc[:, :samples], cells[:samples], platform)


def probes():
    return [f"{200000 + number}_at" for number in range(len(genes()))]


def transcripts():
    """Two for each gene."""
    ids = [f"ENST{number:011}.3" for number in range(2 * len(genes()))]
    return pd.DataFrame({"transcript": ids, "gene": genes()["ensembl_gene_id"].repeat(2).to_numpy()})


def salmon(folder, seed=0):
    for sample, reads in counts(seed).items():
        shares = np.outer(reads, [0.25, 0.75]).ravel()
        lengths = np.resize([900, 2500, 4100], len(shares))
        table = {"Name": transcripts()["transcript"], "Length": lengths, "EffectiveLength": lengths - 150.5}
        tpm = shares / lengths / (shares / lengths).sum() * 1e6
        tsv(Path(folder, f"{sample}_quant/quant.sf"), table | {"TPM": tpm, "NumReads": shares})
        write(Path(folder, f"{sample}_quant/logs/salmon_quant.log"), "done\n")


def gdc(folder, barcodes, values):
    """A download of STAR counts, with its manifest. Returns its sample sheet."""
    rows, manifest = [], []
    for number, (barcode, (_, reads)) in enumerate(zip(barcodes, values.items(), strict=True)):
        file_id, name = (str(uuid.uuid5(uuid.NAMESPACE_URL, f"{each}{number}")) for each in "ab")
        name += ".rna_seq.augmented_star_gene_counts.tsv"
        text = "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\t"
        text += "stranded_second\ttpm_unstranded\tfpkm_unstranded\tfpkm_uq_unstranded\n"
        text += "".join(f"N_{each}\t\t\t900\t900\t900\t\t\t\n" for each in ("unmapped", "noFeature"))
        for gene, (symbol, count) in zip(genes()["ensembl_gene_id"], reads.items(), strict=True):
            text += f"{gene}.7\t{symbol}\tprotein_coding\t{count}\t3\t4\t{count / 2}\t1.5\t2.5\n"
        write(Path(folder, file_id, name), text)
        write(Path(folder, file_id, "logs", f"{name}.parcel"), "")
        manifest.append(
            [file_id, f"{file_id}/{name}", hashlib.md5(text.encode()).hexdigest(), len(text), "released"]
        )
        tissue = "Normal" if barcode[13] == "1" else "Tumor"
        rows.append([file_id, name, "Gene Expression Quantification", barcode[:12], barcode, tissue])
    tsv(
        Path(folder, "MANIFEST.txt"),
        pd.DataFrame(manifest, columns=["id", "filename", "md5", "size", "state"]),
    )
    return pd.DataFrame(
        rows, columns=["File ID", "File Name", "Data Type", "Case ID", "Sample ID", "Tissue Type"]
    )


def gdc_clinical(patients):
    """Today's clinical.tsv and follow_up.tsv. Every other patient died, and the others' last visit is day 2000 + i."""
    clinical, visits = [], []
    for i, patient in enumerate(patients):
        status, death = ("Alive", "'--") if i % 2 else ("Dead", 100 + 13 * i)
        for primary, stage, treatment in (
            ("true", "II", "Radiation"),
            ("true", "II", "Drug"),
            ("false", "IV", "Drug"),
        ):
            clinical.append(
                [patient, status, death, 1500 if i % 4 == 1 else "'--", primary, stage, treatment]
            )
        visits += [[patient, day] for day in (2000 + i if i % 2 else 50, "'--", 20)]
    names = ["cases.submitter_id", "demographic.vital_status", "demographic.days_to_death"]
    names += [
        f"diagnoses.{each}"
        for each in ("days_to_last_follow_up", "diagnosis_is_primary_disease", "ajcc_stage")
    ]
    return (
        pd.DataFrame(clinical, columns=[*names, "treatments.treatment_type"]),
        pd.DataFrame(visits, columns=["cases.submitter_id", "follow_ups.days_to_follow_up"]),
    )


def maxquant(path, values):
    """With a decoy, a contaminant and a protein known only by a site below the real ones."""
    table = genes().set_index("symbol").loc[values.index]
    ids = ("A0A024R5Z9;" + table["uniprot_ids"]).tolist()
    columns = {
        "Protein IDs": [*ids, "REV__P04637", "P04264;CON__P04264", "P00533"],
        "Gene names": [*(values.index + ";HEL-S-1"), "", "KRT1", "EGFR"],
        "Peptides": 7,
        "Intensity": 10**9,
    }
    for measure, factor in (("Peptides", 0), ("Intensity", 2), ("iBAQ", 3), ("LFQ intensity", 1)):
        columns |= {
            f"{measure} {name}": [*(factor * each), 10**6, 10**7, 10**8] for name, each in values.items()
        }
    for position, flag in enumerate(["Reverse", "Potential contaminant", "Only identified by site"]):
        columns[flag] = ["+" if i == len(ids) + position else "" for i in range(len(ids) + 3)]
    columns["Deamidation (NQ) site IDs"] = ["12"] * 230 + ["12;13"] * (len(ids) - 227)
    return tsv(path, columns)


def mouse_counts(path, seed=0, column="mouse_symbol"):
    """The first gene, which differs between the classes, is one that humans lack."""
    names = ["Gm10001", *genes()[column][1:]]
    return tsv(path, counts(seed).set_axis(names).rename_axis("gene").reset_index())
