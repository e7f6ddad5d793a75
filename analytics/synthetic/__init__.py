"""A seeded city of any size whose gaps, communities and lifestyles are known."""
