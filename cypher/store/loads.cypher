MATCH (load:Load {city: $city})
WHERE load.id IS NOT NULL
RETURN properties(load) AS load
ORDER BY load.at
