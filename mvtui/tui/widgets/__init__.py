"""Widgets that never parse user text as markup, and whose render time does not grow with their content."""
