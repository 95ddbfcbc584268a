"""Word embedding spaces."""
