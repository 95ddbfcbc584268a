"""Inference of a table's header, columns, labels and dates."""
