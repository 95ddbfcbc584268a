"""Clustering of word vectors into features."""
