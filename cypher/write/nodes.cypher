UNWIND range(0, size($ids) - 1) AS i
{% if action == 'create' -%}
CREATE (node:{{ label }} {city: $city, id: $ids[i]})
{% else -%}
MATCH (node:{{ label }} {city: $city, id: $ids[i]})
USING INDEX node:{{ label }}(city, id)
{% endif -%}
{% if action == 'delete' -%}
DETACH DELETE node
{% elif action == 'promote' -%}
SET node:POI
{% elif action == 'demote' -%}
REMOVE node:POI
{% elif action == 'vector' -%}
CALL db.create.setNodeVectorProperty(node, $name, $values[i])
{% elif action == 'value' -%}
SET node[$name] = $values[i]
{% else -%}
SET node += $values[i]
{% if label in ('CBG', 'Tract', 'Location') -%}
SET node.point = point({latitude: node.latitude, longitude: node.longitude})
{% endif -%}
{% endif %}
