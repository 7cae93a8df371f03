"""Time and memory to read a generated XML file of the size and layout of DrugBank's full database."""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import peak_mb
from priortab.data.genes import GeneTable
from priortab.paths import ROOT
from priortab.sources.graph.drugbank import read

BYTES = 1_500_000_000
HGNC = ROOT / "resources" / "example" / "hgnc.tsv.gz"
PARTNERS = {"target": 2, "enzyme": 1, "carrier": 1, "transporter": 1}
# Most of the real file is such lists of small elements, which the reader must parse and let go.
BULK = (
    "<drug-interactions>\n"
    + (
        "<drug-interaction>\n<drugbank-id>DB00001</drugbank-id>\n<name>Another drug</name>\n"
        "<description>The serum concentration of one drug can rise when it is given with the other."
        "</description>\n</drug-interaction>\n"
    )
    * 450
    + "</drug-interactions>\n<pathways><pathway><drugs>\n"
    + "<drug><drugbank-id>DB00001</drugbank-id><name>Another drug</name></drug>\n" * 20
    + "</drugs></pathway></pathways>\n"
)


def measure() -> dict:
    with TemporaryDirectory() as folder:
        drugs = generate(xml := Path(folder, "drugbank.xml"), BYTES)
        child = subprocess.run([sys.executable, __file__, xml], check=True, stdout=subprocess.PIPE)
    seconds, peak, edges = json.loads(child.stdout)
    if edges != drugs * sum(PARTNERS.values()):
        raise RuntimeError(f"{drugs:,} drugs gave {edges:,} edges, which is not what was written")
    return {"ours": seconds, "peak_mb": peak}


def generate(path: Path, size: int) -> int:
    """Write drugs until the file has `size` bytes. Returns their number."""
    genes = GeneTable.read(HGNC)
    accessions = genes.table["uniprot_ids"]
    proteins = list(accessions[genes.uniprot(accessions).notna()])
    count = 0
    with path.open("wb") as file:
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<drugbank xmlns="http://www.drugbank.ca">\n')
        while file.tell() < size:
            count += 1
            file.write(_drug(count, proteins).encode())
        file.write(b"</drugbank>\n")
    return count


def _drug(number: int, proteins: list[str]) -> str:
    synonyms = "".join(f"<synonym>Compound {number}-{n}</synonym>" for n in range(5))
    text = (
        f'<drug>\n<drugbank-id primary="true">DB{number:05}</drugbank-id>\n<name>Drug {number}</name>\n'
        f"<synonyms>{synonyms}</synonyms>\n{BULK}"
    )
    for kind, count in PARTNERS.items():
        partners = "".join(
            f'<{kind}><organism>Humans</organism><polypeptide id="{proteins[(number + n) % len(proteins)]}">'
            '<organism ncbi-taxonomy-id="9606">Humans</organism>'
            f"<amino-acid-sequence>{'MEEPQSDPSV' * 50}</amino-acid-sequence></polypeptide></{kind}>\n"
            for n in range(count)
        )
        text += f"<{kind}s>{partners}</{kind}s>\n"
    return text + "</drug>\n"


def _read(xml: Path) -> tuple[float, float, int]:
    start = time.perf_counter()
    edges = len(read(GeneTable.read(HGNC), xml).edges)
    seconds = time.perf_counter() - start
    return seconds, peak_mb(), edges


if __name__ == "__main__":
    print(json.dumps(_read(Path(sys.argv[1])) if sys.argv[1:] else measure()))
