"""Report rendering for terminals and files."""
