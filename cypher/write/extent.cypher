MATCH (node:{{ label }} {city: $city})
WHERE node.id IS NOT NULL AND ($analysis IS NULL OR (node.analysis = $analysis AND node.key = $key))
RETURN count(node) AS nodes, sum(COUNT { (node)--() }) AS links
