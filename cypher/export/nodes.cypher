// One page of nodes. The lists inside collect() keep their nulls, so the columns stay aligned.
MATCH (node:{{ label }} {city: $city})
USING INDEX node:{{ label }}(city, id)
WHERE node.id > $after
WITH node ORDER BY node.id LIMIT $page
RETURN collect(node.id) AS ids, collect(id(node)) AS handles,
       CASE WHEN size($names) > 0 THEN collect([name IN $names | node[name]]) ELSE [] END AS rows
