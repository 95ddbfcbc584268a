"""Sparse logistic regression."""
