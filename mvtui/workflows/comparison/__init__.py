"""Comparison of sentiment models on shared splits."""
