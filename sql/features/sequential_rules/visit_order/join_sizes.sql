-- The sizes of the first joins of products_by_key.sql and products_by_rule.sql.
SELECT
  (
    SELECT coalesce(sum(a.row_count * c.row_count), 0)
    FROM (SELECT $key AS join_key, count(*) AS row_count FROM $antecedents AS a GROUP BY $key) AS a
    JOIN (SELECT $key AS join_key, count(*) AS row_count FROM $consequents AS c GROUP BY $key) AS c ON c.join_key = a.join_key
  ) AS by_key,
  (
    SELECT coalesce(sum(a.row_count), 0)
    FROM $rules AS r
    JOIN (SELECT side, count(*) AS row_count FROM $antecedents AS a GROUP BY side) AS a ON a.side = r.antecedent_id
  ) AS by_rule
