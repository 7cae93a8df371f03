"""The steps of a study, which `study`, `check` and the workflow's rules all call."""
