// Changes or deletes links that exist. $rows[t] maps the id of each head of $tails[t] to its row.
UNWIND range(0, size($tails) - 1) AS t
MATCH (tail:{{ tail }} {city: $city, id: $tails[t]})
USING INDEX tail:{{ tail }}(city, id)
MATCH (tail)-[link:{{ type }}]->(head:{{ head }})
WITH link, $rows[t][head.id] AS i
WHERE i IS NOT NULL AND ($only IS NULL OR link.source = $only)
{% if action == 'delete' -%}
DELETE link
{% else -%}
SET link = { {%- for name in properties %}{{ ", " if not loop.first }}{{ name }}: ${{ name }}[i]{% endfor -%} }
{% endif %}
