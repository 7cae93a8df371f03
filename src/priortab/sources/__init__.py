"""Downloads, and one reader for each upstream format."""
