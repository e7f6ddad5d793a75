"""From the graph to pandas, SciPy and PyG."""
