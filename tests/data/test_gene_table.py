import os

from data.small_files import GENES
from priortab.data.genes import GeneTable


def test_a_nomenclature_is_read_once_and_again_when_it_changes(tmp_path):
    GENES.table.to_csv(path := tmp_path / "hgnc.tsv", sep="\t", index=False)
    assert GeneTable.read(path) is GeneTable.read(str(path))
    before = path.stat()
    path.write_text(path.read_text().replace("TP53", "TP99"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert GeneTable.read(path).entrez(["7157"]).tolist() == ["TP99"]
