"""Communities of people in the co-location network, and how far neighbours share them."""
