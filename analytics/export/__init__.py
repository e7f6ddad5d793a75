"""Results on their way out of the graph: what may be shown, and the files that hold it."""
