"""Corrections of a theme's mentions, and the words that it learns from them."""
