"""Conversion of tokens to subwords, roles and trees."""
