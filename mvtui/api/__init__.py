"""The Python API: thin wrappers of the workflows, exported by `mvtui`."""
