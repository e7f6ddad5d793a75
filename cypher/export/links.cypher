// The links of some nodes, as columns. A node's internal id is read without touching its properties.
UNWIND $tails AS handle
MATCH (tail)
WHERE id(tail) = handle
MATCH (tail)-[link:{{ type }}]->(head)
WHERE $source IS NULL OR link.source = $source
RETURN collect(handle) AS tail, collect(id(head)) AS head
{%- for name in properties %}, collect(coalesce(link.{{ name }}, [])) AS {{ name }}{% endfor %}
