MATCH (city:City)
WHERE city.revision IS NOT NULL
RETURN city.name AS name
ORDER BY name
