"""Checks that judge a cohort by its values, and report findings."""
