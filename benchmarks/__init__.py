"""Benchmarks. Each module's docstring is its method, and its `run()` returns the rows of its table."""
