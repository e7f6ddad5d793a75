UNWIND $tails AS handle
MATCH (tail)
WHERE id(tail) = handle
RETURN avg(COUNT { (tail)-[:{{ type }}]->() }) AS degree
