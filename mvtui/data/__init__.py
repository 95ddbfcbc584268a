"""Reading and writing tables and trees; tokens, labels and splits."""
