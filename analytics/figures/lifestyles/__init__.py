"""Figures of behaviours and lifestyles."""
