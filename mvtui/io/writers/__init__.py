"""Table and array writers."""
