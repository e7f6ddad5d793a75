"""Latent activity behaviours, and what they explain about people and neighbourhoods."""
