"""A linear model without Python: as a table, a workbook and an R script."""
