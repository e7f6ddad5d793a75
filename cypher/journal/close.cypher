MATCH (journal:Journal {id: $id})
DELETE journal
