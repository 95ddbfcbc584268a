"""Execution of training runs."""
