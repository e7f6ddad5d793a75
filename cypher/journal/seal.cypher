// The moment of commit: before it the write is undone, after it the write is finished.
MATCH (journal:Journal {id: $id})
SET journal.status = 'applying'
