"""Figures of CRANE's embeddings."""
