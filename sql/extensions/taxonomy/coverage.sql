-- The source's item count, the number missing from the taxonomy, one missing item and one taxonomy item.
SELECT count(*), count(*) - count(a.label), min(CASE WHEN a.label IS NULL THEN l.item END),
  (SELECT min(label) FROM $taxonomy_items AS a)
FROM (
  SELECT DISTINCT $label AS item FROM (SELECT DISTINCT item FROM $transaction_items AS l WHERE item IS NOT NULL) AS l
) AS l
LEFT JOIN (SELECT DISTINCT label FROM $taxonomy_items AS a) AS a ON a.label = l.item
