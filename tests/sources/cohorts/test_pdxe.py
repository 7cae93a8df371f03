import pandas as pd

from data.small_files import GENES, frame, noted
from priortab.config.datasets import parse_dataset
from priortab.sources.cohorts import pdxe

SHEETS = {
    "RNAseq_fpkm": [
        ("Sample", "X-007", "X-1468", "X-2220", "X-3000"),
        ("TP53", 100.5, 200, 300, 400),
        ("SEPT2", 0, 5.25, 6, 7),
    ],
    "copy number": [("Sample", "X-007"), ("TP53", 2)],
    "PCT raw data": [
        ("Model", "Tumor Type", "Treatment"),
        ("X-1468", None, "BYL719"),
        ("X-1468", "BRCA", "BYL719"),
        ("X-007", "BRCA", "BYL719"),
        ("X-3000", "CRC", "BYL719"),
    ],
    "PCT curve metrics": [
        ("Model", "Treatment", "BestResponse", "BestAvgResponse"),
        ("X-007", "untreated", 90, 80),
        ("X-007", 'figitumumab" + binimetinib', -50, -40),
        ("X-1468", "binimetinib", 10, 20),
        ("X-1468", "binimetinib-3.5mpk", 30, 40),
        ("X-2220", "binimetinib", 1, 2),
        ("X-3000", "binimetinib", 3, 4),
    ],
}


def test_a_tumour_type_gets_its_treated_models(tmp_path):
    with pd.ExcelWriter(tmp_path / "gao.xlsx") as book:
        for name, rows in SHEETS.items():
            pd.DataFrame(rows).to_excel(book, sheet_name=name, header=False, index=False)
    config = parse_dataset({"reader": "pdxe", "tumour_type": "BRCA"})
    dataset = pdxe.read(config, {"pdxe": str(tmp_path / "gao.xlsx")}, GENES)
    assert frame(dataset).to_dict() == {
        "TP53": {"X-007": 100.5, "X-1468": 200},
        "SEPTIN2": {"X-007": 0, "X-1468": 5.25},
    }
    assert dataset.responses[["sample", "treatment", "best_average_response"]].to_numpy().tolist() == [
        ["X-007", "figitumumab + binimetinib", -40],
        ["X-1468", "binimetinib", 20],
        ["X-1468", "binimetinib-3.5mpk", 40],
    ]
    assert dataset.treatments["figitumumab + binimetinib"] == ["figitumumab", "binimetinib"]
    assert noted(dataset, "dropped", "no tumour type") == (1, "X-2220")
