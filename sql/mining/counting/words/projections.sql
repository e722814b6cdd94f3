-- The projection of a basket on its item i1 is its intersection with the extension items of i1.
-- Equal projections merge into one weighted row. The signature test first rejects most baskets with fewer than
-- k - 1 extension items; it is weaker if two extension items map to the same bit.
SELECT i1, items, count(*) AS weight
FROM (
  SELECT b.i1, list_filter_by(b.items, x -> in_set(c.extension_items, x)) AS items
  FROM (
    SELECT items, signature, unnest(items) AS i1
    FROM (
      SELECT items, list_or(items, x -> bit_at(x & 63)) AS signature FROM $baskets AS b WHERE list_size(items) >= $k
    ) AS with_signature
  ) AS b
  JOIN $extension_items AS c ON c.i1 = b.i1
  WHERE bits_set(b.signature & c.signature) >= CASE WHEN bits_set(c.signature) = c.item_count THEN $k - 1 ELSE 1 END
) AS projections
WHERE list_size(items) >= $k - 1
GROUP BY i1, items
