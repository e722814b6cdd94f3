-- The prune step of apriori-gen. Every subset of a frequent itemset is frequent, so a candidate with a subset
-- outside L_(k-1) is removed. The result is C_k.
SELECT c.*
FROM $candidates AS c
ANTI JOIN (
  SELECT s.*
  FROM $subsets AS s
  ANTI JOIN $frequent AS f ON $is_subset
) AS missing ON $same_candidate
