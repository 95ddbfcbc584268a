"""`analyze`: from review files to a stored run with named themes, and its report."""
