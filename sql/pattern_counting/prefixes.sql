-- Sort each pattern's items by ascending frequency and list its prefixes. A prefix's key is the XOR of its items'
-- hashes, so patterns share common prefixes. `parent` is the prefix without the last item; `root` is the first item.
SELECT pattern, code, root, length, pattern_length, prefix, xor(prefix, item_key(code)) AS parent
FROM (
  SELECT m.pattern, m.code,
    first_value(m.code) OVER (PARTITION BY m.pattern ORDER BY s.row_count ASC, m.code ASC) AS root,
    row_number() OVER (PARTITION BY m.pattern ORDER BY s.row_count ASC, m.code ASC) AS length,
    bit_xor(item_key(m.code)) OVER (PARTITION BY m.pattern ORDER BY s.row_count ASC, m.code ASC) AS prefix,
    count(*) OVER (PARTITION BY m.pattern) AS pattern_length
  FROM $members AS m
  JOIN $item_counts AS s ON s.code = m.code
) AS ordered
