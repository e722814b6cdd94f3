-- The visits that overlap a consequent, with the correction of their rate as a negative weight.
SELECT m.customer, m.visit, m.side, -r.overlap_rate AS weight
FROM $matches AS m
JOIN $rates AS r ON r.customer = m.customer AND r.side = m.side
WHERE m.is_complete OR NOT $repeats
