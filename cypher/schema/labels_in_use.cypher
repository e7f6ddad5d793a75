// The Schema node comes first, so data that another urbangraph has just written never looks foreign.
WITH [{% for label in labels %}{{ ", " if not loop.first }}['{{ label }}', COUNT { (:{{ label }}) }]{% endfor %}] AS counts
WHERE NOT EXISTS { (:Schema {application: 'urbangraph'}) }
UNWIND [count IN counts WHERE count[1] > 0] AS count
RETURN count[0] AS label
