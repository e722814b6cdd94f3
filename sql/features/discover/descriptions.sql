-- Decode each bundle to the source's items, with a sentence that describes its best split.
WITH members AS MATERIALIZED (
  SELECT m.bundle, m.code, i.item, list_includes(m.antecedent, m.code) AS is_antecedent,
    trim(coalesce(n.name, as_label(CAST(i.item AS TEXT)))) AS name
  FROM (SELECT bundle, antecedent, unnest(items) AS code FROM $bundles AS b) AS m
  JOIN $items AS i ON i.code = m.code
  LEFT JOIN $names AS n ON n.code = as_label(CAST(i.item AS TEXT))
),
sides AS MATERIALIZED (
  SELECT bundle, is_antecedent, array_to_string(list_in_order(name, code), ' + ') AS names
  FROM members
  GROUP BY bundle, is_antecedent
)
SELECT
  $per, g.grp, g.n, b.bundle, b.bundle AS itemset_key, b.items AS codes, list_size(b.items) AS length,
  w.itemset, b.count, b.expected_count, b.count / b.expected_count AS adjusted_lift, b.p_value,
  b.design_effect, b.split_score, b.total_score,
  'Of the ' || CAST(b.antecedent_count AS TEXT) || ' baskets with ' || a.names || ', ' || $confidence
    || ' also hold ' || c.names || '; chance would give ' || $expected_confidence || ' in baskets of their size.' AS why
FROM $bundles AS b
JOIN $groups AS g ON g.grp = b.per1
JOIN (SELECT bundle, list_in_order(item, code) AS itemset FROM members GROUP BY bundle) AS w ON w.bundle = b.bundle
JOIN sides AS a ON a.bundle = b.bundle AND a.is_antecedent
JOIN sides AS c ON c.bundle = b.bundle AND NOT c.is_antecedent
