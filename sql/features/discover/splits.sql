-- Every partition of every candidate into two subsets, as a rule from the rarer subset to the other.
WITH counted AS MATERIALIZED (
  SELECT p.*, c.pattern, c.count
  FROM $subsets AS p
  JOIN $counts AS c ON c.per1 = p.per1 AND c.items = p.items
)
SELECT w.bundle, w.per1, w.pattern, w.items, w.count, a.mask,
  a.items AS antecedent, c.items AS consequent, a.count AS antecedent_count
FROM counted AS w
JOIN counted AS a ON a.bundle = w.bundle
JOIN counted AS c ON c.bundle = w.bundle AND c.mask = a.full_mask - a.mask
WHERE w.mask = w.full_mask AND (a.count < c.count OR (a.count = c.count AND a.mask > c.mask))
