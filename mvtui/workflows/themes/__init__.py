"""Theme definition and matching."""
