-- apriori/prune.sql for the hybrid, which looks subsets up by hash key. A key collision only causes one more
-- candidate to be counted, and does not change the result.
WITH joined AS MATERIALIZED (SELECT * FROM $joined AS j)
SELECT c.*
FROM joined AS c
ANTI JOIN (
  SELECT s.parent, s.sibling
  FROM (SELECT parent, sibling, unnest([$subset_keys]) AS subset_key FROM joined) AS s
  ANTI JOIN (SELECT key FROM $frequent AS f) AS f ON f.key = s.subset_key
) AS pruned ON pruned.parent = c.parent AND pruned.sibling = c.sibling
