-- The transaction items with frequency ranks as codes, plus one row per basket for its class.
SELECT $key, r.code
FROM $rows AS l
JOIN (SELECT item_code, $code AS code FROM $ranks AS r) AS r ON r.item_code = l.code
UNION ALL
SELECT $key, c.code
FROM $classes AS b
JOIN (SELECT class, $code AS code FROM $class_codes AS c) AS c ON c.class = b.class
