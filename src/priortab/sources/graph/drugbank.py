"""DrugBank's full XML: each drug's names, accessions and human proteins. It is read one drug at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from lxml import etree

from priortab.data.genes import GeneTable
from priortab.errors import InputError
from priortab.priors.edge_table import EdgeTable
from priortab.progress import Progress
from priortab.sources.archives import open_data

NAMESPACES = {"": "http://www.drugbank.ca"}
RELATIONS = {
    "targets/target": "targets",
    "enzymes/enzyme": "has_enzyme",
    "carriers/carrier": "has_carrier",
    "transporters/transporter": "has_transporter",
}
EXTERNAL = "external-identifiers/external-identifier[resource='{}']/identifier"
PRIMARY_ID = "drugbank-id[@primary='true']"
FACTS = {
    "name": "name",
    "drugbank": PRIMARY_ID,
    "synonym": "synonyms/synonym",
    "pubchem": EXTERNAL.format("PubChem Compound"),
    "inchikey": "calculated-properties/property[kind='InChIKey']/value",
}
HGNC = EXTERNAL.format("HUGO Gene Nomenclature Committee (HGNC)")


def read(genes: GeneTable, xml: Path) -> EdgeTable:
    found, facts, proteins = EdgeTable(), [], []
    for drug in _drugs(xml):
        node = f"drug:{drug.findtext(PRIMARY_ID, None, NAMESPACES)}"
        for kind, path in FACTS.items():
            facts += [
                (node, kind, element.text) for element in drug.iterfind(path, NAMESPACES) if element.text
            ]
        proteins += [(node, *protein) for protein in _proteins(drug)]
    if not facts:
        raise InputError(f'{xml} holds no drug; point `sources.drugbank` at DrugBank\'s "full database" XML')
    for kind, stated in pd.DataFrame(facts, columns=["node", "kind", "value"]).groupby("kind"):
        found.describe(stated["node"], kind, stated["value"])
    rows = pd.DataFrame(proteins, columns=["drug", "relation", "uniprot", "hgnc", "human"])
    rows = found.keep(rows, rows["human"].astype(bool), "not a human protein")
    symbols = genes.uniprot(rows["uniprot"])
    symbols = symbols.where(symbols.notna(), genes.hgnc(rows["hgnc"]))
    found.link(rows["drug"], rows["relation"], found.genes(rows["uniprot"], symbols))
    return found


def _drugs(xml: Path) -> Iterator[Any]:
    progress, count = Progress(), 0
    with open_data(xml, "*.xml") as stream:
        try:
            for _, drug in etree.iterparse(stream, tag=f"{{{NAMESPACES['']}}}drug", resolve_entities=False):
                root = drug.getparent()
                if root is None or root.getparent() is not None:  # pathways list drugs too
                    continue
                yield drug
                drug.clear()
                while drug.getprevious() is not None:
                    del root[0]
                count += 1
                progress(f"read {count:,} drugs")
        except etree.XMLSyntaxError as error:
            raise InputError(f"{xml} is not complete XML ({error}); download it again") from error


def _proteins(drug: Any) -> Iterator[tuple[str, str, str | None, bool]]:
    """Yield each protein's relation, UniProt accession and HGNC ID, and whether it is human."""
    for path, relation in RELATIONS.items():
        for partner in drug.iterfind(path, NAMESPACES):
            for protein in partner.iterfind("polypeptide", NAMESPACES):
                organism = protein.find("organism", NAMESPACES)
                taxon = None if organism is None else organism.get("ncbi-taxonomy-id")
                named = partner.findtext("organism", "", NAMESPACES)
                human = taxon == "9606" if taxon else named in ("Human", "Humans", "")
                yield relation, protein.get("id"), protein.findtext(HGNC, None, NAMESPACES), human
