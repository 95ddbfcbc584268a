"""Each module measures something and prints a table: `python -m benchmarks.NAME`."""
