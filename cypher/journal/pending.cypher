MATCH (journal:Journal)
WHERE $cities IS NULL OR any(city IN journal.cities WHERE city IN $cities)
RETURN journal.id AS id, journal.of AS of, journal.status AS status
