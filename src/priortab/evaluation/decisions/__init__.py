"""From scores to decisions: calls at a cut-off, chances of survival, and picks among treatments."""
