"""Tokenization, clause segmentation and phrase matching."""
