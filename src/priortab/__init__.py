"""Prediction from wide omics tables with prior knowledge."""
