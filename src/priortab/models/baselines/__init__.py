"""The models that the two networks are held against."""
