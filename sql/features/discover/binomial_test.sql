-- For the small groups, replace the Poisson p-value by an upper bound of the binomial tail, where that is lower. The
-- count is a sum of hypergeometric counts, and so of at most `trials` Bernoulli variables. By Hoeffding's theorem, its
-- tail is at most that of the binomial with the same mean. The bound is Chernoff's, tightened by Stirling's formula
-- for the first term and a geometric series for the others.
SELECT t.per1, t.items, t.observed,
  CASE WHEN g.observed_baskets >= $min_split_baskets OR k < mean + 1 THEN p_value
    WHEN k >= trials THEN least(p_value, exp(greatest(k * ln(mean / k), -700)))
    ELSE least(
      p_value,
      exp(greatest(k * ln(mean / k) + (trials - k) * ln((trials - mean) / (trials - k)), -700))
        * least(1, sqrt(trials / (2 * pi() * k * (trials - k))) / (1 - (trials - k) / (k + 1) * mean / (trials - mean)))
    )
  END AS p_value
FROM (SELECT *, CAST(observed AS DOUBLE) AS k FROM $tests AS t) AS t
JOIN $groups AS g ON g.grp = t.per1
