"""Figures of the accessibility gaps."""
