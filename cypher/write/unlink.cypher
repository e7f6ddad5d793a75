UNWIND range(0, size($tails) - 1) AS t
MATCH (tail:{{ tail }} {city: $city, id: $tails[t]})
USING INDEX tail:{{ tail }}(city, id)
WITH tail, [h IN $head[$bounds[t]..$bounds[t + 1]] | $heads[h]] AS heads
MATCH (tail)-[link:{{ type }}]->(head:{{ head }})
WHERE ($source IS NULL OR link.source = $source) AND head.id IN heads
DELETE link
