-- One row per basket, with the codes of the items that occur in some pattern. Codes may repeat.
SELECT $basket, array_agg(code) AS items
FROM $rows AS l
GROUP BY $basket
