"""Readers of file formats, and of the tables that particular tools and archives write."""
