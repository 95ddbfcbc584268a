"""Indexing, listing and export of a feature run."""
