"""The report: one HTML file, from the graph alone."""
