"""Training of an MV-RNN. Prediction imports nothing from this package."""
