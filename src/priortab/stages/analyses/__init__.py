"""The analyses of an experiment. Each stage with tables that is declared here runs for every experiment."""
