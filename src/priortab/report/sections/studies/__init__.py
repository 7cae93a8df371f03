"""The sections of an experiment's studies, a file each."""
