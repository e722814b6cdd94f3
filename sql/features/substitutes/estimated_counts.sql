-- Add each candidate's basket count, and estimate its `expected_count` from the mean weights of its items.
WITH means AS (SELECT code, avg(weight) AS weight FROM $histories AS h GROUP BY code)
SELECT p.antecedent, p.consequent, p.label_rank, p.count, p.score AS z, c.basket_count,
  p.count * a.weight * b.weight AS expected_count
FROM $candidates AS p
JOIN $basket_counts AS c ON c.i1 = least(p.antecedent, p.consequent) AND c.i2 = greatest(p.antecedent, p.consequent)
JOIN means AS a ON a.code = p.antecedent
JOIN means AS b ON b.code = p.consequent
