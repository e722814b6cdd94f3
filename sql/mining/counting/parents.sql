-- The itemsets of L_(k-1) that are the parent or the sibling of a candidate. Only these need C^(k-1).
SELECT f.*
FROM $frequent AS f
SEMI JOIN (SELECT DISTINCT unnest([parent, sibling]) AS parent_id FROM $candidates AS c) AS c ON c.parent_id = f.id
