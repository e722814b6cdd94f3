-- Decode item codes to the source's items.
SELECT $per, a.item, c.item AS companion, r.rank, r.count, r.score,
  a.count AS antecedent_count, c.count AS consequent_count, a.n
FROM $rules AS r
JOIN $items AS a ON a.code = r.antecedent
JOIN $items AS c ON c.code = r.consequent
