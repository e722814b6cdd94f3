-- The number of tested rules in each group, if all candidates were enumerated.
SELECT $per, CAST(count(*) AS DOUBLE) AS tested FROM $rules AS r WHERE $predicate GROUP BY $per
