-- Join each rule to the p-value of its contingency table.
SELECT r.*, t.p_value
FROM $rules AS r
JOIN $tests AS t
  ON t.n = r.table_total AND t.min_margin = r.table_min_margin AND t.max_margin = r.table_max_margin
    AND t.count = r.both_count
