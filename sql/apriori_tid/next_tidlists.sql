-- AprioriTid scans the baskets once. It stores the tidlists C^k, and derives them from C^(k-1): a basket contains
-- a candidate if it contains both itemsets that were joined to generate it. A basket without candidates drops out,
-- so late passes read little.
SELECT p.tid, $c_items
FROM $tidlists AS p
JOIN $tidlists AS q ON q.tid = p.tid AND $same_prefix AND $p_last < $q_last
JOIN $candidates AS c ON $starts_with_p AND $c_last = $q_last
