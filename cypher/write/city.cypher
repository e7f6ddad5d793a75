MERGE (city:City {name: $city})
SET city += $properties, city.revision = randomUUID()
