"""Screens and commands that edit a run's themes. The Features and Report pages share them."""
