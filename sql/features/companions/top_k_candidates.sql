-- A superset of the `top` rules of each antecedent. Here it is all rules, because PostgreSQL and Spark push the limit
-- into the ranking.
SELECT * FROM $rules AS r
