"""Gene sets as wholes: their tests against the outcome, and their activity in each sample."""
