"""PLATO, sTabNet and the joint model as scikit-learn estimators."""
