"""Which genes go with the outcome, one at a time, whatever the model."""
