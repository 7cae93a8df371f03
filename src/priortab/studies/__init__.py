"""Analyses that refit an experiment's models: sweeps, feature removal, projections and top walks."""
