"""A small panel of genes with a linear score, for a lab to measure and a spreadsheet to compute."""
