"""Random walks whose steps are taken in Neo4j."""
