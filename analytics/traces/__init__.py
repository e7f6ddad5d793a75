"""From raw pings to stays, places, visits and homes."""
