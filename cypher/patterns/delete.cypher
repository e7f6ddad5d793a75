UNWIND $handles AS handle
MATCH ()-[flow:FLOWS_TO]->()
WHERE id(flow) = handle
DELETE flow
