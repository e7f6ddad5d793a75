"""From clean tables to the graph. A load works out how the graph must differ, and writes only that."""
