-- An itemset is guaranteed to yield a rule if parent -> last item reaches `min_confidence`.
SELECT f.grp, f.count, CAST(f.count AS DOUBLE) / p.count >= $min_confidence AS yields_result
FROM $level AS f
JOIN $previous AS p ON p.id = f.parent
