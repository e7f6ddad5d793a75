MATCH (node:{{ label }} {city: $city})
WHERE node.id IS NOT NULL AND node.run IS NOT NULL AND ($key IS NULL OR node.key = $key)
RETURN properties(node) AS node
