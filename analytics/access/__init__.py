"""Accessibility gaps by propensity matching, and counterfactual random-walk embeddings (CRANE)."""
