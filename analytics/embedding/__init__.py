"""Vectors for the nodes of a graph: random walks, and one skip-gram kernel that every method shares."""
