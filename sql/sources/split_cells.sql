-- Split a cell of several items into a list. A list as Python, JSON or R print it loses its brackets first.
-- If its items are quoted, it is split only at separators between two quotes.
SELECT $keys, text_parts(
  CASE
    WHEN regexp_matches(item, $quoted_list)
      THEN regexp_replace(regexp_replace(item, $outer_quotes, '', 'g'), $between_quotes, chr(31), 'g')
    WHEN regexp_matches(item, $bare_list)
      THEN replace(substring(item, 2, length(item) - 2), $separator, chr(31))
    ELSE replace(item, $separator, chr(31))
  END
) AS item
FROM (SELECT $keys, trim(CAST(item AS TEXT)) AS item FROM $source AS l) AS l
