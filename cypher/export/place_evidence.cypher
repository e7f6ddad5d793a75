MATCH (place:Location {city: $city})
USING INDEX place:Location(city, id)
WHERE place.id IS NOT NULL
RETURN collect([
  place.id,
  COUNT { (place)<-[:VISITED]-() },
  CASE WHEN $homes THEN COUNT { (place)<-[:VISITED]-(user) WHERE EXISTS { (user)-[:LIVES_IN]->(:CBG) } } END,
  EXISTS { (place)<-[:FLOWS_TO {source: 'patterns'}]-() }
]) AS rows
