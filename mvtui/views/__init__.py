"""Rich renderables of results, shared by the CLI and the app."""
