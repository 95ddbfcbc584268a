"""The run store: one SQLite database and a directory per run. All SQL is in this package."""
