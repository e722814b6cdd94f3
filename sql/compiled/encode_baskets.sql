-- One block, as one row per chunk of consecutive basket numbers. Each 32-bit key packs an item code and a basket.
SELECT unnest(chunk)
FROM (
  SELECT call_function($function, (keys, $code_bits)) AS chunk
  FROM (
    SELECT list(CAST(code | (basket & $basket_mask) AS UINTEGER)) AS keys
    FROM $numbered_rows AS l
    WHERE $in_block
    GROUP BY basket & $chunk_mask
  ) AS chunks
) AS encoded
