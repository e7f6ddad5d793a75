MERGE (schema:Schema {application: 'urbangraph'})
ON CREATE SET schema.format = $format
