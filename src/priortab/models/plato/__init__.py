"""PLATO: a knowledge graph predicts the first layer."""
