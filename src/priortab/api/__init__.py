"""The Python interface: `study`, its `Result`, and the scikit-learn estimators."""
