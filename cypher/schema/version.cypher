CALL dbms.components() YIELD name, versions
WHERE name = 'Neo4j Kernel'
OPTIONAL MATCH (schema:Schema {application: 'urbangraph'})
RETURN versions[0] AS server, schema.format AS format
