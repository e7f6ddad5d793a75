// Each node is looked up once. The links of $tails[t] are the rows $bounds[t] up to $bounds[t + 1], and
// $head[i] is a position in $heads.
UNWIND range(0, size($heads) - 1) AS h
OPTIONAL MATCH (head:{{ head }} {city: $city, id: $heads[h]})
USING INDEX head:{{ head }}(city, id)
WITH h, head ORDER BY h
WITH collect([head]) AS heads
UNWIND range(0, size($tails) - 1) AS t
MATCH (tail:{{ tail }} {city: $city, id: $tails[t]})
USING INDEX tail:{{ tail }}(city, id)
UNWIND range($bounds[t], $bounds[t + 1] - 1) AS i
WITH tail, heads[$head[i]][0] AS head, i
CREATE (tail)-[:{{ type }} { {%- for name in properties %}{{ ", " if not loop.first }}{{ name }}: ${{ name }}[i]{% endfor -%} }]->(head)
