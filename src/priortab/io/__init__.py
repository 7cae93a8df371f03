"""The one way in: tables, omics formats, DataFrames and AnnData, for training and prediction alike."""
