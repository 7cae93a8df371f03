"""Scoring a new cohort with a saved model."""
