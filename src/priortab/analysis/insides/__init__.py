"""What the networks hold: pathway units, attention between genes, and the graph around the top genes."""
