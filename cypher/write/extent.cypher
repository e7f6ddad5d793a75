// A city's nodes, and how many links lead to each. With $analysis, only the nodes of that analysis and $key.
MATCH (node:{{ label }} {city: $city})
WHERE node.id IS NOT NULL AND ($analysis IS NULL OR (node.analysis = $analysis AND node.key = $key))
RETURN collect(node.id) AS ids, collect(id(node)) AS handles, collect(COUNT { (node)<--() }) AS links
