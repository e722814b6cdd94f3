-- The name of each item, or its code if it has no name.
SELECT v.value, coalesce(n.name, as_label(CAST(v.value AS TEXT))) AS label
FROM $values AS v
LEFT JOIN $names AS n ON n.code = as_label(CAST(v.value AS TEXT))
