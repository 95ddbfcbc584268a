"""Sentiment prediction and evaluation."""
