UNWIND $sources AS source
WITH source
WHERE EXISTS {
  MATCH (area:CBG {city: $city})-[flow:FLOWS_TO]->()
  WHERE area.id IS NOT NULL AND flow.source = source
}
RETURN source
