// The unique index entry stays locked until the transaction ends. The node itself is never stored.
UNWIND $names AS name
MERGE (lock:CityLock {name: name})
DELETE lock
