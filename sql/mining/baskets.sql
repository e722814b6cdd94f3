-- One row per basket, with its distinct item codes as a list. The source is not read after this.
SELECT items, CASE WHEN list_size(items) < list_size(codes) THEN codes END AS with_duplicates
FROM (
  SELECT list_dedupe(codes) AS items, codes
  FROM (SELECT array_agg(code) AS codes FROM $encoded_rows AS l GROUP BY $basket_key) AS grouped
) AS lists
