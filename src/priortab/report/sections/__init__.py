"""The parts of an experiment in the report. `registry` lists them."""
