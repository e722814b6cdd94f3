-- The best rows. Ties go to the shorter, then by items.
SELECT * FROM $rows AS r ORDER BY $score DESC NULLS LAST, length ASC, $sides LIMIT $top
