// Deletes a slice of a city's nodes or of their links, and is repeated until it finds none.
// With $analysis, only the nodes of that analysis and $key.
MATCH (node:{{ label }} {city: $city})
WHERE node.id IS NOT NULL AND ($analysis IS NULL OR (node.analysis = $analysis AND node.key = $key))
{% if part == 'links' -%}
MATCH (node)-[doomed]-()
WITH DISTINCT doomed LIMIT $slice
DELETE doomed
{% else -%}
WITH node AS doomed LIMIT $slice
DETACH DELETE doomed
{% endif -%}
RETURN count(*) AS deleted
