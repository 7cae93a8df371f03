"""The pattern of barcodes, for fingerprints."""

from priortab.io.matching import BARCODE

__all__ = ["BARCODE"]
