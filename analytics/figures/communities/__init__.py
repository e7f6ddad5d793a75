"""Figures of the co-location communities."""
