"""The workflows that the CLI, the app and the Python API share."""
