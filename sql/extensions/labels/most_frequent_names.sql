-- The most frequent non-blank name of each item. Ties are broken by byte order.
SELECT code, name
FROM (
  SELECT code, name, row_number() OVER (PARTITION BY code ORDER BY row_count DESC, name ASC) AS name_rank
  FROM (
    SELECT as_label(CAST(code AS TEXT)) AS code, as_label(CAST(name AS TEXT)) AS name, row_count
    FROM (
      SELECT code, name, count(*) AS row_count
      FROM (SELECT $code AS code, $name AS name FROM $rows AS r) AS named
      GROUP BY code, name
    ) AS counted
  ) AS as_text
  WHERE code IS NOT NULL AND trim(name) <> ''
) AS ranked
WHERE name_rank = 1
