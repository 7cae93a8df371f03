"""A small nomenclature and ontology, and a web server on the loopback interface."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from priortab.data.genes import COLUMNS, GeneTable
from priortab.paths import ROOT

# symbol: HGNC number, aliases, previous symbols, Entrez ID, UniProt accession. Ensembl IDs end in the Entrez ID.
GENES = {
    "TP53": (11998, "p53", "", 7157, "P04637"),
    "MDM2": (6973, "", "", 4193, "Q00987"),
    "EGFR": (3236, "ERBB1", "ERBB", 1956, "P00533"),
    "ERBB2": (3430, "HER2", "NGL", 2064, "P04626"),
    "GRB2": (4566, "", "", 2885, "P62993"),
    "SEPTIN2": (7729, "", "SEPT2", 4735, "Q15019"),
    "CREBBP": (2348, "KAT3A", "", 1387, "Q92793"),
    "OPN1LW": (9936, "CBP", "", 5956, "P04000"),
    "PRRT2": (30500, "PKC", "", 112476, "Q7Z6L0"),
    "PRKCA": (9393, "", "", 5578, "P17252"),
    "PDK1": (8809, "", "", 5163, "Q15118"),
    "PDPK1": (8816, "PDK1", "", 5170, "O15530"),
    "FGFR2": (3689, "", "", 2263, "P21802"),
    "FGFR4": (3691, "", "", 2264, "P22455"),
    "AKT1": (391, "", "", 207, "P31749"),
    "AKT2": (392, "", "", 208, "P31751"),
    "ALB": (399, "", "", 213, "P02768"),
    "ABCB1": (40, "", "", 5243, "P08183"),
    "CYP3A4": (2637, "", "", 1576, "P08684"),
    "GAG": (90001, "", "", 900001, ""),
    "GONE1": (90002, "", "", 900002, "Q99999"),
}

OBO = """format-version: 1.2
ontology: go

[Term]
id: GO:0000001
name: process
namespace: biological_process

[Term]
id: GO:0000002
name: death
namespace: biological_process
alt_id: GO:0000020
is_a: GO:0000001 ! process
relationship: occurs_in GO:0000005 ! nucleus

[Term]
id: GO:0000003
name: step of death
namespace: biological_process
relationship: part_of GO:0000002 ! death

[Term]
id: GO:0000004
name: control of death
namespace: biological_process
intersection_of: GO:0000001 ! process
relationship: regulates GO:0000002 ! death

[Term]
id: GO:0000005
name: nucleus
namespace: cellular_component

[Term]
id: GO:0000006
name: kinase
namespace: molecular_function

[Term]
id: GO:0000030
name: obsolete step
namespace: biological_process
is_obsolete: true
replaced_by: GO:0000003

[Term]
id: GO:0000040
name: obsolete idea
namespace: biological_process
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


@pytest.fixture(scope="session")
def few_genes():
    """GONE1 is withdrawn."""
    rows = []
    for symbol, (number, aliases, previous, entrez, uniprot) in GENES.items():
        status = "Entry Withdrawn" if symbol == "GONE1" else "Approved"
        accessions = (str(entrez), f"ENSG{entrez:011}", uniprot)
        rows.append((f"HGNC:{number}", symbol, status, "protein-coding gene", aliases, previous, *accessions))
    return GeneTable(pd.DataFrame(rows, columns=COLUMNS))


@pytest.fixture(scope="session")
def families():
    return ROOT / "resources" / "target_families.tsv"


@pytest.fixture
def saved(tmp_path):
    """Writes text to a file of that name, gzipped if the name says so."""

    def save(name, text, encoding="utf-8"):
        content = text.encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return tmp_path / name

    return save


@pytest.fixture
def obo(saved):
    return saved("go.obo", OBO)


@pytest.fixture
def gaf(saved):
    """Writes a GAF file from rows of accession, symbol, qualifier and term number."""

    def save(rows, version="2.2", database="UniProtKB", taxon="taxon:9606"):
        lines = [
            f'{database}\t{accession}\t{symbol}\t{qualifier}\tGO:{term:07}\tPMID:1\tIDA\t\tP\ta 5" end\t\t'
            f"protein\t{taxon}\t20240101\tUniProt\t\t\n"
            for accession, symbol, qualifier, term in rows
        ]
        return saved("human.gaf.gz", f"!gaf-version: {version}\n!\n" + "".join(lines))

    return save


@pytest.fixture(scope="session")
def triples():
    """An edge table's edges as a set of (head, relation, tail)."""
    return lambda found: set(found.edges[["head", "relation", "tail"]].itertuples(index=False, name=None))


@pytest.fixture(scope="session")
def dropped():
    """The names that an account lists as dropped."""
    return lambda account, what: {
        name for entry in account.entries if entry[:2] == (what, "dropped") for name in entry[4].split(", ")
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers))
        answers = self.server.answers.get(self.path, [{"status": 404}])
        self.answer(**(answers.pop(0) if len(answers) > 1 else answers[0]))

    def answer(self, body=b"", status=200, headers=None, cut=None, stall=False, sized=True, ranges=None):
        """`ranges` is "checked" against If-Range, "unchecked", "misplaced" by a byte, or None to ignore Range."""
        is_same = self.headers["If-Range"] in (headers or {}).values()
        if ranges and self.headers["Range"] and (is_same or ranges != "checked"):
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-")) - (ranges == "misplaced")
            status, place = (206, f"{start}-{len(body) - 1}") if start < len(body) else (416, "*")
            headers, body = headers | {"Content-Range": f"bytes {place}/{len(body)}"}, body[start:]
        self.send_response(status)
        if sized:
            self.send_header("Content-Length", str(len(body)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:cut])
        if stall:
            self.server.closing.wait()

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.seen, self.closing = {}, [], threading.Event()

    def offer(self, path, *answers):
        """Serve `answers` in turn, and the last from then on. Returns the address."""
        self.answers[path] = [{"body": one} if isinstance(one, bytes) else one for one in answers]
        return f"http://127.0.0.1:{self.server_port}{path}"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()
