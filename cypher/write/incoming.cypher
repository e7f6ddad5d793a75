UNWIND $heads AS handle
MATCH (head)
WHERE id(head) = handle
MATCH (tail)-[link]->(head)
RETURN [collect(id(tail)), collect(handle), collect(id(link))] AS columns
