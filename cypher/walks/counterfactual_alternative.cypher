// The last step, for one treatment: from each observed area to any area of its stratum, itself included.
UNWIND range(0, size($areas) - 1) AS walk
WITH walk, $members[$stratum[$areas[walk]]] AS members
RETURN collect(members[toInteger($draws[walk] * size(members))]) AS areas
