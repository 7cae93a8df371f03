"""The methods text, written from what the run did."""
