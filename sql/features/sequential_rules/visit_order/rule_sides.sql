-- Each rule with an ID for each side. The IDs are distinct across groups.
SELECT *,
  dense_rank() OVER (ORDER BY $per, antecedent ASC) AS antecedent_id,
  dense_rank() OVER (ORDER BY $per, consequent ASC) AS consequent_id
FROM $rules AS r
