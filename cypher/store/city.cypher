OPTIONAL MATCH (city:City {name: $city})
RETURN coalesce(properties(city), {}) AS properties,
       EXISTS { (journal:Journal {status: 'applying'}) WHERE $city IN journal.cities } AS unfinished
