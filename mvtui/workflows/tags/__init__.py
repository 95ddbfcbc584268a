"""Tag editing, transfer and serialization."""
