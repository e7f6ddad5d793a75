// Neo4j reuses the id of a deleted link, which may since have become another city's.
UNWIND $handles AS handle
MATCH ()-[link]->(head)
WHERE id(link) = handle AND head.city = $city
DELETE link
