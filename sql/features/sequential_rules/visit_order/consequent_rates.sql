-- Each customer's rate for each consequent, and the part of it that a visit loses if it overlaps the consequent:
-- all of it, or with `repeats` the visit's own contribution.
SELECT f.customer, f.side, h.rate AS weight, CASE WHEN $repeats THEN h.rate - h.previous_rate ELSE h.rate END AS overlap_rate
FROM $frequencies AS f
JOIN $hit_rates AS h ON h.customer = f.customer AND h.frequency = f.weight
