"""Dataset loading, validation and mining."""
