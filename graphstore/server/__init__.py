"""A private Neo4j server that needs neither Docker nor a system Java."""
