"""Files and DataFrames become clean tables. Nothing here knows of Neo4j."""
